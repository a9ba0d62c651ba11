#include "pointveil/run/run_report.h"
#include "pointveil/workflows/commands.h"

namespace pointveil {

Json evaluate(const EvaluateRequest& request, Monitor& monitor) {
  const ComputeScope scope(request.compute);
  const SavedModel model = SavedModel::load_finetuned(request.run);
  const TaskSpec& task = model.config.recipe.task();
  task.check_flags({{"--iou", request.iou.has_value()}});
  const inference::InferenceOptions options{.reading = model.config.reading_for(request.reading),
                                            .tiling = request.tiling,
                                            .votes = request.votes,
                                            .iou = request.iou};
  inference::Evaluation result =
      inference::evaluate({request.data, request.classes, model.for_inference(), options,
                           task.predictor, task.metric, request.split},
                          monitor);
  append(result.warnings, model.warnings());
  if (result.scored_on_trained_data && model.config.pretrained && model.config.pretrained->head) {
    result.warnings.emplace_back(
        "This run began from a fine-tuned one, which may have learnt the labels of that data.");
  }
  if (model.chosen_on == result.split) {
    result.warnings.push_back(fmt::format(
        "This checkpoint was chosen for its score on {}, so on that data its score is optimistic.",
        result.split));
  }
  return add_to_report(request.run, model, request.data, result.to_json(), result.pictures,
                       monitor);
}

}  // namespace pointveil
