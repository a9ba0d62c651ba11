#include "pointveil/inference/evaluation.h"

#include <numeric>

#include "pointveil/inference/ground_truth/splits.h"
#include "pointveil/tasks/pictures.h"

namespace pointveil::inference {

double mean_of_scores(std::span<const double> scores) {
  return std::reduce(scores.begin(), scores.end()) / static_cast<double>(scores.size());
}

void Evaluation::draw(const std::string& caption, const Tensor& xyz, const Tensor& truth,
                      const Tensor& predicted, const std::vector<std::string>& names) {
  pictures.emplace_back(label_picture("Truth", xyz, truth, names)).row = caption;
  pictures.emplace_back(label_picture("Prediction", xyz, predicted, names)).row = caption;
}

Json Evaluation::to_json() const {
  Json all = scores;
  all.update({{"metric", metric}, {"split", split}});
  all.update(coverage);
  all.update({{"synthetic", synthetic},
              {"scored_on_trained_data", scored_on_trained_data},
              {"warnings", warnings}});
  all.update(details);
  return all;
}

std::optional<Evaluation> score_first_split(const data::DatasetIndex& index,
                                            const EvaluationJob& job, std::string_view items,
                                            Monitor& monitor, const SplitScorer& score) {
  index.report_notes(monitor);
  for (const data::Split split : index.splits_to_score(job.split)) {
    data::LeakageCheck leakage(job.model.provenance);
    std::optional<Evaluation> result = score(split, leakage);
    if (!result) continue;
    if (result->split.empty()) result->split = data::name_of(split);
    result->synthetic = index.synthetic();
    result->scored_on_trained_data = leakage.found_any();
    std::ranges::copy(leakage.warnings(items),
                      std::inserter(result->warnings, result->warnings.begin()));
    return result;
  }
  if (job.split) {
    throw Error("the split '{}' of {} has no ground truth of the model's classes",
                data::name_of(*job.split), job.data);
  }
  return std::nullopt;
}

Evaluation evaluate(const EvaluationJob& job, Monitor& monitor) {
  if (!job.model.input.takes_scans()) return evaluate_objects(job, monitor);
  return job.model.input.kind() == transforms::DataKind::kScenes ? evaluate_scenes(job, monitor)
                                                                 : evaluate_frames(job, monitor);
}

}  // namespace pointveil::inference
