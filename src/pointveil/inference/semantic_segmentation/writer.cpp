#include <ranges>

#include "pointveil/core/text.h"
#include "pointveil/data/read_failures.h"
#include "pointveil/data/scenes/scan_set.h"
#include "pointveil/inference/semantic_segmentation/semantic_segmentation.h"
#include "pointveil/io/format.h"

namespace pointveil::inference {
namespace {

/// Applies `map` to the points that were not labelled, so that the output has one set of codes.
void map_kept_codes(const io::ScanFile& file, const data::CodeMap& map, std::span<int32_t> codes) {
  if (map.empty()) return;
  file.read([&, row = size_t{0}](std::span<io::ScanPoint> points) mutable {
    for (const io::ScanPoint& point : points) {
      if (row == codes.size()) throw Error("it was changed while it was in use: run this again");
      if (int32_t& code = codes[row++];
          code == io::kNoCode && map(point.code) != point.code && map(point.code) >= 0)
        code = static_cast<int32_t>(map(point.code));
    }
  });
}

std::vector<data::ScanSet> list_scans(Predictor& predictor, const FileRequest& request) {
  std::vector<data::ScanSet> sets;
  for (const Path input : request.inputs)
    predictor.add_names(sets.emplace_back(input, predictor.options().reading).common_names());
  return sets;
}

class ScanWriter {
 public:
  ScanWriter(Predictor& predictor, const FileRequest& request,
             const std::vector<data::ScanSet>& sets, Monitor& monitor)
      : predictor_(predictor),
        monitor_(monitor),
        files_(
            predictor, request, sets,
            [&](const Path& input) -> Path {
              if (!request.format.empty()) return "." + request.format;
              return io::is_writable(input) ? input.extension() : ".ply";
            },
            monitor) {
    kept_.classes = predictor.labels().parse_codes(request.keep, "--keep", reading_.combined_map());
    for (const int64_t code : predictor.labels().parse_codes(request.unlabelled, "--unlabelled"))
      predictor.add_names({{code, "unlabelled"}});
    for (FileJobs::Job& job : files_.jobs) {
      // A benchmark's mesh is copied whole, rather than joined with its labels.
      if (io::extension_of(job.input.path) == ".ply")
        job = {{{job.input.path}, job.output}, job.argument};
      sources_.emplace_back(data::source_of(job.input, reading_)).codes =
          sets[job.argument].code_map_for(job.input.path);
    }
  }

  Json run() {
    files_.plan(fmt::format("{} {} {} {} {} {}{}{}", kept_.classes, predictor_.labels().names,
                            predictor_.options().tiling.views, reading_.unit, reading_.label_field,
                            reading_.colour_bits, fmt::join(reading_.columns, ","),
                            reading_.up_and_map_text()),
                [&](size_t i) { check_writable(i); });
    if (std::ranges::any_of(files_.jobs, &FileJobs::Job::is_pending)) find_surveys();
    return files_.run("", {"points", "changed", "confirmed", "kept"},
                      [&](size_t i) { return label(i); });
  }

 private:
  void check_writable(size_t i) const {
    std::unique_ptr<io::ScanFile> file;
    read_input(sources_[i].path, [&] { file = sources_[i].open(); });
    std::vector<int64_t> codes = predictor_.labels().classes;
    for (const auto& rule : sources_[i].combined_map(reading_).targets)
      codes.push_back(std::max<int64_t>(0, rule.second));
    about(sources_[i].path, [&] { file->check_writable(files_.jobs[i].output, codes); });
  }

  /// Finished files are read too, as they give context to their neighbours.
  void find_surveys() {
    auto [scans, failures] = data::read_each(sources_, reading_, predictor_.labels(),
                                             data::Scan::Keep::kSummary, monitor_);
    double bytes = 0;
    for (size_t i = 0, in_mosaic = 0; i < scans.size(); ++i) {
      located_.emplace_back(in_mosaic, failures[i]);
      if (!failures[i].empty()) continue;
      ++in_mosaic;
      if (!files_.jobs[i].is_pending) continue;
      progress_.total += scans[i].summary.usable;
      for (const Path& file : sources_[i].files) bytes += static_cast<double>(file_size(file));
    }
    std::vector<data::ScanSource> readable = sources_;
    data::erase_failed(readable, failures);
    data::erase_failed(scans, failures);
    announce(bytes);
    monitor_.show(progress_);
    mosaic_ = predictor_.mosaic_of(std::move(scans), std::move(readable), reading_, monitor_);
  }

  void announce(double input_bytes) {
    constexpr double kPointsPerSecond = 100'000;  // of the small recipes, on one core
    constexpr double kAddedBytesPerPoint = 6;
    const auto points = static_cast<double>(progress_.total);
    const double seconds = points * static_cast<double>(predictor_.options().tiling.views) /
                           kPointsPerSecond / at::get_num_threads();
    if (seconds < 10) return;
    monitor_.note(
        fmt::format("Labelling {} points takes roughly {:.0f} min with a small model, and {} in "
                    "their own format.",
                    progress_.total, std::ceil(seconds / 60),
                    size_text(input_bytes + kAddedBytesPerPoint * points)));
  }

  Json label(size_t i) {
    const FileJobs::Job& job = files_.jobs[i];
    const auto& [in_mosaic, failure] = located_[i];
    if (!failure.empty()) throw UnreadableInput("{}", failure);
    const SceneContext scene = mosaic_->around(in_mosaic);
    const data::ScanSummary& summary = scene.scan.summary;
    const auto may_change = [&](const io::ScanPoint& point) {
      return kept_.class_index_of(point.code) < 0 &&
             predictor_.may_label(point.code, summary.facts);
    };
    const Output output = predictor_.predict(SceneSource{scene, &progress_, may_change}, monitor_);
    files_.warn(output.warnings);

    const auto codes = elements<int32_t>(output.codes);
    const io::PointLabels labels{.codes = codes,
                                 .confidence = elements<float>(output.confidence),
                                 .stamp = job.stamp,
                                 .colour_bits = reading_.colour_bits};
    int64_t changed = 0;
    int64_t confirmed = 0;
    scene.scan.store->for_each([&](const io::ScanPoint& point) {
      if (const int32_t code = codes[point.row]; code != io::kNoCode)
        ++(code == point.code ? confirmed : changed);
    });
    if (changed + confirmed == 0 && summary.usable > 0) {
      files_.warn({{fmt::format(
          "{}: every point kept its code ({}). --unlabelled names codes that mean no label.",
          job.input.path.string(), fmt::join(std::views::keys(summary.codes), ","))}});
    }
    job.write_unless_changed([&] {
      const std::unique_ptr<io::ScanFile> file = sources_[i].open();
      map_kept_codes(*file, sources_[i].combined_map(reading_), codes);
      files_.warn_of_losses(job, file->write(job.output, labels));
    });
    return {{"points", summary.facts.points},
            {"changed", changed},
            {"confirmed", confirmed},
            {"kept", summary.facts.points - changed - confirmed}};
  }

  const Predictor& predictor_;
  const data::ReadOptions& reading_ = predictor_.options().reading;
  Monitor& monitor_;
  FileJobs files_;
  data::LabelMap kept_;
  std::vector<data::ScanSource> sources_;                ///< of each job
  std::vector<std::pair<size_t, std::string>> located_;  ///< index in the mosaic, or failure
  std::optional<Mosaic> mosaic_;
  Progress progress_{"labelling"};
};

}  // namespace

Json write_point_labels(Predictor& predictor, const FileRequest& request, Monitor& monitor) {
  return ScanWriter(predictor, request, list_scans(predictor, request), monitor).run();
}

}  // namespace pointveil::inference
