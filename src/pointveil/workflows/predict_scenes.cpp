#include <ranges>

#include "pointveil/core/hash.h"
#include "pointveil/core/text.h"
#include "pointveil/data/scan_set.h"
#include "pointveil/workflows/heads.h"
#include "pointveil/workflows/output_paths.h"
#include "pointveil/workflows/scene_model.h"

namespace pointveil {
namespace {

namespace fs = std::filesystem;
using data::Scan;

struct Job {
  InputAndOutput paths;
  data::ScanSource source;
  std::string stamp;
  bool pending = false;
};

/// The stamp of the labelling that wrote `path`; empty if none did.
std::string stamp_of(const Path& path, const data::ScanReading& reading) {
  try {
    return data::source_of(path, reading).open()->facts().stamp;
  } catch (const Error&) {
    return {};
  }
}

class Prediction {
 public:
  Prediction(const SavedModel& saved, const PredictRequest& request, Monitor& monitor)
      : request_(request),
        monitor_(monitor),
        model_(saved, request.tiling),
        reading_(model_.reading_for(request.reading)) {
    std::set<Path> folders;
    for (const Path input : request.inputs) {
      const Path folder = fs::is_directory(input) ? input : input.parent_path();
      if (fs::exists(input) && folders.insert(folder).second)
        model_.adopt(data::class_names_in(folder));
    }
    kept_.classes = model_.book.codes_of(request.keep, "--keep");
    for (const int64_t code : model_.book.codes_of(request.unlabelled, "--unlabelled")) {
      model_.adopt({{code, "unlabelled"}});
    }
    settings_hash_ =
        hash_combine(hash_of(model_.saved.task->weights()),
                     hash_text(fmt::format("{} {} {} {} {} {}", kept_.classes, model_.book.names,
                                           request.tiling.views, reading_.unit,
                                           reading_.label_field, reading_.colour_bits)));
  }

  Json run() {
    for (const InputAndOutput& paths :
         pair_with_outputs(request_.inputs, request_.out, monitor_, data::list_scans)) {
      jobs_.push_back({paths, data::source_of(paths.input, reading_)});
    }
    for (int64_t done = 0; Job& job : jobs_) {
      monitor_.show_or_stop({"checking", done++, std::ssize(jobs_)});
      attempt([&] { plan(job); });
    }
    monitor_.show({"checking", std::ssize(jobs_), std::ssize(jobs_)});
    if (std::ranges::any_of(jobs_, &Job::pending)) label_pending();

    Json result{{"files", written_.size()}, {"skipped", skipped_}};
    for (const char* key : {"points", "changed", "confirmed", "kept"}) {
      int64_t total = 0;
      for (const Json& file : written_) total += file[key].get<int64_t>();
      result[key] = total;
    }
    result.update({{"per_file", written_}, {"warnings", warnings_}, {"failures", failures_}});
    return result;
  }

 private:
  /// One file's failure does not stop the others.
  template <typename Work>
  void attempt(const Work& work) {
    try {
      work();
    } catch (const Interrupted&) {
      throw;
    } catch (const Error& cause) {
      if (jobs_.size() == 1) throw;
      failures_.emplace_back(cause.what());
    } catch (const fs::filesystem_error& cause) {
      if (jobs_.size() == 1) throw;
      failures_.push_back(fmt::format("{}: {}", cause.path1().string(), cause.code().message()));
    }
  }

  /// Finds what would fail before any work is done, and what is done already.
  void plan(Job& job) {
    const auto& [input, output] = job.paths;
    const uint64_t content = hash_text(MappedFile(input).bytes());
    about(input, [&] { job.source.open()->check_writable(output, model_.book.classes); });
    job.stamp = fmt::format("{:016x}", hash_combine(settings_hash_, content));
    if (fs::exists(output) && !request_.overwrite) {
      if (stamp_of(output, reading_) != job.stamp) {
        throw UsageError(
            "{} exists, and is not from this model, input and options: add --overwrite",
            output.string());
      }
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
        data::read_each(sources, reading_, model_.book, data::to_survey(sources), monitor_);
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
        attempt([&] { throw Error("{}", surveyed[i].failure); });
      }
    }

    monitor_.show(progress_);
    inference::Mosaic mosaic = model_.mosaic_of(scans, readable, reading_, monitor_);
    for (size_t i = 0; i < scans.size(); ++i) {
      if (job_of_scan[i]->pending) attempt([&] { label(*job_of_scan[i], mosaic.around(i)); });
    }
  }

  void label(const Job& job, const inference::Surroundings& scene) {
    const auto& [input, output] = job.paths;
    const io::ScanFile::Facts& facts = scene.own.summary.facts;
    std::ranges::copy(model_.doubts_about(scene.own), std::back_inserter(warnings_));
    if (lower_case(output.filename().string()).ends_with(".copc.laz")) {
      warnings_.push_back(fmt::format("{} is plain LAZ, without COPC's index.", output.string()));
    }
    fs::create_directories(fs::absolute(output).parent_path());
    AtomicFile{output}.write({});  // so that a folder that cannot be written fails now

    io::Labelling labelling{std::vector(facts.points, io::kNoCode),
                            std::vector<float>(facts.points), job.stamp};
    int64_t changed = 0;
    int64_t confirmed = 0;
    const auto may_change = [&](const io::ScanPoint& point) {
      return kept_.row_of(point.code) < 0 &&
             (model_.book.row_of(point.code) >= 0 ||
              model_.book.meaning_of(point.code, facts.asprs_codes) == data::Meaning::kUnlabelled);
    };
    const auto record = [&](const io::ScanPoint& point, int64_t row, float confidence) {
      labelling.codes.at(point.row) = static_cast<int32_t>(model_.book.classes[row]);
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
      job.source.open()->write(output, labelling);
    });
    AtomicFile::remove_drafts_of(output);
    written_.push_back({{"output", output.string()},
                        {"points", facts.points},
                        {"changed", changed},
                        {"confirmed", confirmed},
                        {"kept", facts.points - changed - confirmed}});
  }

  const PredictRequest& request_;
  Monitor& monitor_;
  SceneModel model_;
  data::ScanReading reading_;
  data::CodeBook kept_;
  uint64_t settings_hash_ = 0;
  std::vector<Job> jobs_;
  Progress progress_{"labelling"};
  int64_t skipped_ = 0;
  Json written_ = Json::array();
  std::vector<std::string> warnings_, failures_;
};

}  // namespace

Json predict_scenes(const SavedModel& saved, const PredictRequest& request, Monitor& monitor) {
  return Prediction(saved, request, monitor).run();
}

}  // namespace pointveil
