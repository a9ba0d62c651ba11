#include "pointveil/run/validation.h"

#include <torch/utils.h>

#include "pointveil/run/run_report.h"

namespace pointveil {

Validation::Validation(RunFolder folder, const SavedModel& model, Monitor& monitor)
    : folder_(std::move(folder)), monitor_(monitor), split_(model.config.fingerprint.validation) {
  if (split_ != data::Split::kVal && model.provenance.held_out.empty()) split_.reset();
  best_ = progress_of(folder_, model.steps_done).value("best_validation", best_);
}

bool Validation::is_due(const SavedModel& model) const {
  const int64_t interval = model.config.recipe.train().validate_every;
  return split_ && interval > 0 && model.steps_done >= interval &&
         (model.steps_done % interval == 0 || model.is_finished());
}

Json Validation::score(const SavedModel& model) {
  if (!is_due(model)) return {};
  const RunConfig& config = model.config;
  const TaskSpec& task = config.recipe.task();
  const torch::NoGradGuard no_grad;
  model.task->eval();
  inference::Evaluation result;
  try {
    Monitor quiet;  // a request to stop waits, as resuming would not make up for this score
    result = inference::evaluate(
        {.data = config.data.path,
         .model = model.for_inference(),
         .options = {config.reading_for({.skip_bad = config.data.reading.skip_bad})},
         .make_predictor = task.predictor,
         .make_metric = task.metric,
         .split = split_},
        quiet);
  } catch (const std::exception& cause) {
    monitor_.note(fmt::format("Training goes on without validation: {}", cause.what()));
    split_.reset();
    return {};
  }

  const Json& score = result.scores[result.metric];
  if (!score.is_number()) return {};
  monitor_.note(fmt::format("Step {}: {} {:.1f} on {}.", model.steps_done, result.metric,
                            score.get<double>(), result.split));
  if (score > best_) {
    best_ = score;
    SavedModel best = model;
    best.chosen_on = result.split;
    best.save(folder_.best_model_file());
  }
  return {{result.metric, score}};
}

}  // namespace pointveil
