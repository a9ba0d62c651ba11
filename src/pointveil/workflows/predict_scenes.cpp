#include <ranges>

#include "pointveil/core/hash.h"
#include "pointveil/core/text.h"
#include "pointveil/data/read_failures.h"
#include "pointveil/data/scenes/scan_set.h"
#include "pointveil/io/format.h"
#include "pointveil/workflows/heads.h"
#include "pointveil/workflows/input_version.h"
#include "pointveil/workflows/output_paths.h"
#include "pointveil/workflows/scene_model.h"

namespace pointveil {
namespace {

namespace fs = std::filesystem;
using data::Scan;

struct Job {
  data::ScanSource source;
  Path output;
  std::string stamp;
  bool pending = false;
  InputVersion version{source.files};
};

/// Applies `map` to the points that the model did not label, so that the output has one set of
/// codes.
void rename_kept_codes(const io::ScanFile& file, const data::CodeMap& map,
                       std::vector<int32_t>& codes) {
  if (map.empty()) return;
  file.read([&, row = size_t{0}](std::span<io::ScanPoint> points) mutable {
    for (const io::ScanPoint& point : points) {
      if (int32_t& code = codes.at(row++);
          code == io::kNoCode && map(point.code) != point.code && map(point.code) >= 0)
        code = static_cast<int32_t>(map(point.code));
    }
  });
}

class ScanPrediction {
 public:
  ScanPrediction(const SavedModel& saved, const PredictRequest& request, Monitor& monitor)
      : request_(request),
        monitor_(monitor),
        model_(saved, request.tiling),
        reading_(saved.reading_for(request.reading)) {
    model_.map_classes(reading_.new_rules());
    for (const Path input : request.inputs) {
      const data::ScanSet& set = sets_.emplace_back(input, reading_);
      model_.adopt(set.common_names());
    }
    kept_.classes = model_.label_map.codes_of(request.keep, "--keep", reading_.whole_map());
    for (const int64_t code : model_.label_map.codes_of(request.unlabelled, "--unlabelled")) {
      model_.adopt({{code, "unlabelled"}});
    }
    settings_hash_ = hash_combine(
        hash_of(model_.saved.task->weights()),
        hash_text(fmt::format("{} {} {} {} {} {}{}{}", kept_.classes, model_.label_map.names,
                              request.tiling.views, reading_.unit, reading_.label_field,
                              reading_.colour_bits, fmt::join(reading_.columns, ","),
                              reading_.up_and_map_text())));
  }

  Json run() {
    find_jobs();
    for (const int64_t i : own_share(jobs_.size())) {
      monitor_.show_or_stop({"checking", i, std::ssize(jobs_)});
      attempt([&] { plan(jobs_[i]); });
    }
    context().collective->meet();  // none writes while another still looks
    monitor_.show({"checking", std::ssize(jobs_), std::ssize(jobs_)});
    if (std::ranges::any_of(jobs_, &Job::pending)) label_pending();

    AtomicFile::remove_drafts_of(outputs_);
    context().collective->meet();
    const bool may_skip = context().collective->total(std::ssize(written_) + skipped_) > 0 &&
                          request_.reading.skip_bad;
    for (const std::string& cause : unreadable_)
      may_skip ? monitor_.skip(cause) : failures_.push_back(cause);

    Json result{{"files", written_.size()}, {"skipped", skipped_}};
    for (const char* key : {"points", "changed", "confirmed", "kept"}) {
      int64_t total = 0;
      for (const Json& file : written_) total += file[key].get<int64_t>();
      result[key] = total;
    }
    result.update({{"per_file", written_}, {"warnings", warnings_}, {"failures", failures_}});
    return merged_over_ranks(result);
  }

 private:
  void find_jobs() {
    const auto extension_for = [&](const Path& input) -> Path {
      if (!request_.format.empty()) return "." + request_.format;
      return io::is_writable(input) ? input.extension() : ".ply";
    };
    std::vector<InputAndOutput> all;
    for (size_t i = 0; const Path input : request_.inputs) {
      const data::ScanSet& set = sets_[i++];
      if (fs::is_directory(input)) set.tell_notes(monitor_);
      for (InputAndOutput& paths :
           pair_with_outputs(input, set, request_.inputs.size(), request_.out, extension_for)) {
        all.push_back(paths);
        // A benchmark's mesh is copied whole, rather than joined with its labels.
        if (io::extension_of(paths.input.path) == ".ply") paths.input = {paths.input.path};
        Job& job = jobs_.emplace_back(data::source_of(paths.input, reading_), paths.output);
        job.source.codes = set.codes_at(paths.input.path);
      }
    }
    refuse_clashes(all);
  }

  /// One file's failure does not stop the others.
  template <typename Work>
  void attempt(const Work& work) {
    try {
      work();
    } catch (const JobError&) {
      throw;
    } catch (const Error& cause) {
      if (jobs_.size() == 1) throw;
      failures_.emplace_back(cause.what());
    } catch (const fs::filesystem_error& cause) {
      if (jobs_.size() == 1) throw;
      failures_.push_back(fmt::format("{}: {}", cause.path1().string(), cause.code().message()));
    }
  }

  void add_unreadable(const std::string& cause) {
    if (jobs_.size() == 1) throw Error("{}", cause);
    unreadable_.push_back(cause);
  }

  /// Finds what would fail before any work is done, and what is done already.
  void plan(Job& job) {
    const Path& input = job.source.path;
    const Path& output = job.output;
    uint64_t content = 0;
    std::unique_ptr<io::ScanFile> scan;
    const std::string cause = data::failure_of(input, [&] {
      for (const Path& file : job.source.files) content += hash_text(MappedFile(file).bytes());
      scan = job.source.open();
    });
    if (!cause.empty()) {
      add_unreadable(cause);
      return;
    }
    std::vector<int64_t> codes = model_.label_map.classes;
    for (const auto& rule : job.source.whole_map(reading_).targets)
      codes.push_back(std::max<int64_t>(0, rule.second));
    about(input, [&] { scan->check_writable(output, codes); });

    job.stamp = fmt::format("{:016x}", hash_combine(settings_hash_, content));
    if (!request_.overwrite && is_done(output, job.stamp)) {
      ++skipped_;
      return;
    }
    job.pending = true;
  }

  /// Finished files are read too, as they give their neighbours context.
  void label_pending() {
    std::vector<data::ScanSource> sources;
    for (const Job& job : jobs_) sources.push_back(job.source);
    const auto surveyed =
        data::read_each(sources, reading_, model_.label_map, data::Need::kSurvey, monitor_);
    std::vector<Scan> scans;
    std::vector<data::ScanSource> readable;
    std::vector<const Job*> job_of_scan;
    for (size_t i = 0; i < jobs_.size(); ++i) {
      if (const std::optional<Scan>& scan = surveyed[i].scan) {
        scans.push_back(*scan);
        readable.push_back(sources[i]);
        job_of_scan.push_back(&jobs_[i]);
        if (jobs_[i].pending) progress_.total += scan->summary.usable;
      } else if (jobs_[i].pending) {
        add_unreadable(surveyed[i].failure);
      }
    }

    announce();
    monitor_.show(progress_);
    inference::Mosaic mosaic = model_.mosaic_of(scans, readable, reading_, monitor_);
    for (size_t i = 0; i < scans.size(); ++i) {
      if (job_of_scan[i]->pending) attempt([&] { label(*job_of_scan[i], mosaic.around(i)); });
    }
  }

  void announce() {
    constexpr double kPointsPerSecond = 100'000;  // of the small recipes, on one core
    constexpr double kAddedBytes = 6;
    const auto points = static_cast<double>(progress_.total);
    const double seconds = points * static_cast<double>(request_.tiling.views) / kPointsPerSecond /
                           at::get_num_threads();
    if (seconds < 10) return;
    double bytes = kAddedBytes * points;
    for (const Job& job : jobs_) {
      for (const Path& file : job.source.files)
        bytes += job.pending ? static_cast<double>(fs::file_size(file)) : 0;
    }
    monitor_.note(
        fmt::format("Labelling {} points takes roughly {:.0f} min with a small model, and {} in "
                    "their own format.",
                    progress_.total, std::ceil(seconds / 60), size_text(bytes)));
  }

  void label(const Job& job, const inference::SceneContext& scene) {
    const Path& input = job.source.path;
    const Path& output = job.output;
    const io::ScanFile::Facts& facts = scene.own.summary.facts;
    std::ranges::copy(model_.check(scene.own, reading_), std::back_inserter(warnings_));
    fs::create_directories(fs::absolute(output).parent_path());
    AtomicFile{output}.write({});  // so that a folder that cannot be written fails now

    io::PointLabels labelling{std::vector(facts.points, io::kNoCode),
                              std::vector<float>(facts.points), job.stamp};
    labelling.colour_bits = reading_.colour_bits;
    int64_t changed = 0;
    int64_t confirmed = 0;
    const auto may_change = [&](const io::ScanPoint& point) {
      return kept_.row_of(point.code) < 0 && model_.may_label(point.code, facts);
    };
    const auto record = [&](const io::ScanPoint& point, int64_t row, float confidence) {
      labelling.codes.at(point.row) = static_cast<int32_t>(model_.label_map.classes[row]);
      labelling.confidence[point.row] = confidence;
      ++(labelling.codes[point.row] == point.code ? confirmed : changed);
    };
    about(input, [&] {
      model_.labeller.label(scene, may_change, record, [&](int64_t points) {
        progress_.done += points;
        monitor_.show_or_stop(progress_);
      });
      if (changed + confirmed == 0 && scene.own.summary.usable > 0) {
        warnings_.push_back(fmt::format(
            "{}: every point kept its code ({}). --unlabelled names codes that mean no label.",
            input.string(), fmt::join(std::views::keys(scene.own.summary.codes), ",")));
      }
      write(job, labelling);
    });
    outputs_.insert(output);
    written_.push_back({{"output", output.string()},
                        {"points", facts.points},
                        {"changed", changed},
                        {"confirmed", confirmed},
                        {"kept", facts.points - changed - confirmed}});
  }

  void write(const Job& job, io::PointLabels& labelling) {
    job.version.write_unless_changed(job.output, [&] {
      const std::unique_ptr<io::ScanFile> file = job.source.open();
      rename_kept_codes(*file, job.source.whole_map(reading_), labelling.codes);
      for (const std::string& loss : file->write(job.output, labelling))
        warnings_.push_back(fmt::format("{}: {}.", job.output.string(), loss));
    });
  }

  const PredictRequest& request_;
  Monitor& monitor_;
  SceneModel model_;
  data::ReadOptions reading_;
  std::vector<data::ScanSet> sets_;
  data::LabelMap kept_;
  uint64_t settings_hash_ = 0;
  std::vector<Job> jobs_;
  Progress progress_{"labelling"};
  int64_t skipped_ = 0;
  Json written_ = Json::array();
  std::set<Path> outputs_;
  std::vector<std::string> warnings_, failures_, unreadable_;
};

}  // namespace

Json predict_scenes(const SavedModel& saved, const PredictRequest& request, Monitor& monitor) {
  return ScanPrediction(saved, request, monitor).run();
}

}  // namespace pointveil
