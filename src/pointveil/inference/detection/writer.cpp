#include "pointveil/data/detection/frame_set.h"
#include "pointveil/inference/detection/detection.h"
#include "pointveil/io/boxes/kitti_label.h"
#include "pointveil/io/format.h"
#include "pointveil/io/stamp.h"

namespace pointveil::inference {
namespace {

bool is_kitti(const Path& output) { return io::extension_of(output) == ".txt"; }

/// Keeps four decimals, which is a tenth of a millimetre if the unit is the metre.
double rounded(double value) { return std::round(value * 1e4) / 1e4; }

std::string boxes_text(const Output& output, const data::Frame& frame,
                       const data::ClassNames& names, bool as_kitti) {
  std::string lines;
  for (int64_t i = 0; Box box : as_boxes(output.boxes)) {
    const auto code = output.codes[i].item<int64_t>();
    const auto score = output.confidence[i++].item<double>();
    if (as_kitti) {
      const io::Camera& camera = frame.annotation.camera.value();
      lines += io::KittiLabel::of(names.at(code), box, score, camera).line(camera);
      continue;
    }
    for (Vec3* values : {&box.centre, &box.size})
      std::ranges::transform(*values, values->begin(), rounded);
    const Json row{{"class", names.at(code)}, {"code", code},     {"score", rounded(score)},
                   {"centre", box.centre},    {"size", box.size}, {"yaw", rounded(box.yaw)}};
    lines += fmt::format("{}\n  {}", i > 1 ? "," : "", to_text(row));
  }
  if (as_kitti) return lines;
  return fmt::format("{{\"file\": {}, \"boxes\": [{}\n]}}\n",
                     to_text(frame.scan.path.filename().string()), lines);
}

}  // namespace

Json write_boxes(Predictor& predictor, const FileRequest& request, Monitor& monitor) {
  if (!request.format.empty() && request.format != "json" && request.format != "kitti")
    throw UsageError("a detector's --format is json or kitti, but is {}", request.format);
  const InferenceOptions& options = predictor.options();
  std::vector<data::FrameSet> sets;
  for (const Path input : request.inputs)
    sets.emplace_back(input, options.reading, /*with_objects=*/false);
  FileJobs files(
      predictor, request, sets,
      [&](const Path&) -> Path { return request.format == "kitti" ? ".txt" : ".json"; }, monitor);
  for (const FileJobs::Job& job : files.jobs) {
    if (!is_kitti(job.output) && io::extension_of(job.output) != ".json")
      throw UsageError("--out must be a folder, or end in .json or, for KITTI's labels, in .txt");
    if (is_kitti(job.output) && sets[job.argument].layout != "KITTI")
      throw UsageError("KITTI's labels need its cameras, and {} is not in its layout: write JSON",
                       request.inputs[job.argument]);
  }
  files.plan(fmt::format("{} {}", *options.min_score, options.reading.text()), [](size_t) {});

  return files.run("detecting", {"boxes"}, [&](size_t i) -> Json {
    const FileJobs::Job& job = files.jobs[i];
    const data::FrameSet& set = sets[job.argument];
    FrameSource source;
    read_input(job.input.path, [&] {
      source.frame = set.read_one(data::source_of(job.input, set.reading()), monitor);
    });
    const Output output = predictor.predict(source, monitor);
    files.warn(output.warnings);
    job.write_unless_changed([&] {
      AtomicFile file(job.output);
      file.write(boxes_text(output, source.frame, predictor.classes(), is_kitti(job.output)));
      file.commit(io::stamper(job.stamp));
    });
    return {{"boxes", output.boxes.size(0)}};
  });
}

}  // namespace pointveil::inference
