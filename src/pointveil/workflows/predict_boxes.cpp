#include "pointveil/core/hash.h"
#include "pointveil/data/detection/frame_set.h"
#include "pointveil/data/read_failures.h"
#include "pointveil/inference/windows.h"
#include "pointveil/io/boxes/kitti_label.h"
#include "pointveil/io/format.h"
#include "pointveil/io/stamp.h"
#include "pointveil/workflows/heads.h"
#include "pointveil/workflows/input_version.h"
#include "pointveil/workflows/output_paths.h"
#include "pointveil/workflows/scene_model.h"

namespace pointveil {
namespace {

namespace fs = std::filesystem;

struct FrameJob {
  std::shared_ptr<const data::FrameSet> set;
  data::ScanSource source;
  Path output;
  InputVersion version{source.files};

  bool is_kitti() const { return io::extension_of(output) == ".txt"; }
};

std::vector<FrameJob> jobs_of(const PredictRequest& request, const data::ReadOptions& reading,
                              Monitor& monitor) {
  if (!request.format.empty() && request.format != "json" && request.format != "kitti")
    throw UsageError("a detector's --format is json or kitti, but is {}", request.format);
  const auto extension_for = [&](const Path& /*input*/) -> Path {
    return request.format == "kitti" ? ".txt" : ".json";
  };
  std::vector<InputAndOutput> all;
  std::vector<FrameJob> jobs;
  for (const Path input : request.inputs) {
    const auto set = std::make_shared<const data::FrameSet>(input, reading, /*with_objects=*/false);
    if (fs::is_directory(input)) set->tell_notes(monitor);
    for (const InputAndOutput& pair :
         pair_with_outputs(input, *set, request.inputs.size(), request.out, extension_for)) {
      const FrameJob& job =
          jobs.emplace_back(set, data::source_of(pair.input, set->reading()), pair.output);
      if (!job.is_kitti() && io::extension_of(job.output) != ".json")
        throw UsageError("--out must be a folder, or end in .json or, for KITTI's labels, in .txt");
      if (job.is_kitti() && set->layout != "KITTI")
        throw UsageError("KITTI's labels need its cameras, and {} is not in its layout: write JSON",
                         input.string());
      all.push_back(pair);
    }
  }
  refuse_clashes(all);
  return jobs;
}

/// To a tenth of a millimetre, if the unit is the metre.
double rounded(double value) { return std::round(value * 1e4) / 1e4; }

std::string boxes_text(const FrameJob& job, const data::Frame& frame, const Detections& found,
                       const data::LabelMap& label_map) {
  std::string lines;
  for (int64_t i = 0; const Box& in_metres : as_boxes(found.boxes)) {
    const int64_t code = label_map.classes[found.classes[i].item<int64_t>()];
    const std::string name = data::name_of(label_map.names, code);
    const auto score = found.scores[i++].item<double>();
    Box box = frame.in_file(in_metres);
    if (job.is_kitti()) {
      const io::Camera& camera = frame.annotation.camera.value();
      lines += io::KittiLabel::of(name, box, score, camera).line(camera);
      continue;
    }
    for (Vec3* values : {&box.centre, &box.size})
      std::ranges::transform(*values, values->begin(), rounded);
    const Json row{{"class", name},        {"code", code},     {"score", rounded(score)},
                   {"centre", box.centre}, {"size", box.size}, {"yaw", rounded(box.yaw)}};
    lines += fmt::format("{}\n  {}", i > 1 ? "," : "", to_text(row));
  }
  if (job.is_kitti()) return lines;
  return fmt::format("{{\"file\": {}, \"boxes\": [{}\n]}}\n",
                     to_text(job.source.path.filename().string()), lines);
}

}  // namespace

Json predict_boxes(const SavedModel& saved, const PredictRequest& request, Monitor& monitor) {
  const double least = least_score(request.min_score);
  const SceneModel model(saved, {});
  const auto& detector = dynamic_cast<const Detector&>(*saved.task);
  const data::ReadOptions reading = saved.reading_for(request.reading);
  const std::vector<FrameJob> jobs = jobs_of(request, reading, monitor);
  const uint64_t settings = hash_combine(hash_of(saved.task->weights()),
                                         hash_text(fmt::format("{} {}", least, reading.text())));

  Json written = Json::array();
  int64_t boxes = 0;
  int64_t skipped = 0;
  std::set<Path> outputs;
  std::vector<std::string> warnings;
  std::vector<std::string> failures;
  const auto attempt = [&](const FrameJob& job, const std::function<void()>& work) {
    try {
      about(job.source.path, work);
    } catch (const JobError&) {
      throw;
    } catch (const Error& cause) {
      if (jobs.size() == 1) throw;
      reading.skip_bad ? monitor.skip(cause.what()) : failures.push_back(cause.what());
    }
  };

  // All are checked first, so that a file in the way is found before any work is done.
  std::vector<std::pair<const FrameJob*, std::string>> pending;
  for (const int64_t i : own_share(jobs.size())) {
    const FrameJob& job = jobs[i];
    monitor.show_or_stop({"checking", i, std::ssize(jobs)});
    std::string stamp;
    attempt(job, [&] {
      uint64_t hash = settings;
      for (const Path& file : job.source.files) hash += hash_text(MappedFile(file).bytes());
      stamp = fmt::format("{:016x}", hash);
    });
    if (stamp.empty()) continue;
    if (!request.overwrite && is_done(job.output, stamp)) {
      ++skipped;
    } else {
      pending.emplace_back(&job, stamp);
    }
  }
  context().collective->meet();
  for (int64_t done = 0; const auto& [job, stamp] : pending) {
    monitor.show_or_stop({"detecting", done++, std::ssize(pending)});
    std::optional<std::string> text;
    int64_t count = 0;
    attempt(*job, [&] {
      const data::Frame frame = job->set->read_one(job->source, monitor);
      for (const std::string& warning : model.check(frame.scan, reading)) {
        if (warnings.size() < 10) warnings.push_back(warning);
      }
      const Detections all = inference::detect(detector, frame, monitor);
      const Detections sure = all.select(all.scores >= least);
      job->version.refuse_change();
      count = sure.boxes.size(0);
      text = boxes_text(*job, frame, sure, model.label_map);
    });
    if (!text) continue;
    fs::create_directories(fs::absolute(job->output).parent_path());
    AtomicFile file(job->output);
    file.write(*text);
    file.commit(io::stamper(stamp));
    outputs.insert(job->output);
    written.push_back({{"output", job->output.string()}, {"boxes", count}});
    boxes += count;
  }
  monitor.show({"detecting", std::ssize(pending), std::ssize(pending)});
  AtomicFile::remove_drafts_of(outputs);
  Json result = merged_over_ranks({{"files", written.size()},
                                   {"skipped", skipped},
                                   {"boxes", boxes},
                                   {"per_file", written},
                                   {"warnings", warnings},
                                   {"failures", failures}});
  if (result["files"] == 0 && result["skipped"] == 0 && result["failures"].empty())
    throw Error("none of the files can be read");
  return result;
}

}  // namespace pointveil
