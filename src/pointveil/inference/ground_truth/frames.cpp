#include "pointveil/data/detection/frame_set.h"
#include "pointveil/data/detection/held_out_frames.h"
#include "pointveil/inference/ground_truth/splits.h"

namespace pointveil::inference {

Evaluation evaluate_frames(const EvaluationJob& job, Monitor& monitor) {
  const std::unique_ptr<Predictor> predictor = job.make_predictor(job.model, job.options);
  const data::FrameSet set(job.data, job.options.reading, /*with_objects=*/true);
  const std::unique_ptr<Metric> metric =
      job.make_metric(*predictor, predictor->codes_to_score(job.classes));

  const auto score = [&](data::Split split,
                         data::LeakageCheck& leakage) -> std::optional<Evaluation> {
    const std::vector<data::ScanSource> sources = set.labelled(split);
    if (sources.empty()) return std::nullopt;
    std::vector<FrameSource> all, held_out;
    for (const data::Frame& frame : set.read(sources, data::Scan::Keep::kSummary, monitor)) {
      all.push_back({frame});
      if (const auto part = data::held_out_part(frame, job.model.provenance.held_out))
        held_out.push_back({frame, *part});
    }
    const std::vector<FrameSource>& scored = held_out.empty() ? all : held_out;
    std::vector<std::string> warnings;
    for (int64_t done = 0; const auto& [frame, part] : scored) {
      monitor.show_or_stop({"detecting", done++, std::ssize(scored)});
      leakage.add(frame.scan.summary.geometry_hash, frame.scan.path.string(), !held_out.empty());
      // The model sees a held-out strip with all that is around it.
      Source source = FrameSource{frame.loaded(), part};
      std::get<FrameSource>(source).frame.count_points();
      const Output output = predictor->predict(source, monitor);
      metric->add(source, output);
      add_warnings(warnings, output.warnings);
    }
    monitor.show({"detecting", std::ssize(scored), std::ssize(scored)});

    Evaluation result = metric->result();
    result.warnings.insert(result.warnings.begin(), warnings.begin(), warnings.end());
    if (set.layout == "KITTI")
      result.warnings.emplace_back(
          "This is not KITTI's official measure. predict --format kitti writes files for its kit.");
    if (!held_out.empty()) result.split = "held out";
    result.coverage = {{"scans", scored.size()}};
    return result;
  };
  if (auto result = score_first_split(set, job, "scans", monitor, score)) return *result;
  throw Error("{} has no scan with a file of boxes", job.data);
}

}  // namespace pointveil::inference
