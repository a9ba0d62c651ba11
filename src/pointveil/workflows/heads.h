#pragma once

#include "pointveil/core/picture.h"
#include "pointveil/run/checkpoint.h"
#include "pointveil/workflows/commands.h"

namespace pointveil {

/// What `evaluate` found.
struct Evaluated {
  Json scores;  ///< its "metric" names the one to compare by
  std::vector<Picture> pictures;
};

/// How the commands serve what `--task` and `--head` may name.
struct Head {
  std::string name;  ///< in a recipe
  std::string task;  ///< for `--task`: the same, or "detect"
  struct {
    std::string small, few_labels, paper_size;
  } recipes;
  Evaluated (*evaluate)(const SavedModel&, const EvaluateRequest&, Monitor&);
  Json (*predict)(const SavedModel&, const PredictRequest&, Monitor&);

  /// A `UsageError` if there is none. `head` is empty unless the task has several.
  static const Head& named(const std::string& task, const std::string& head);
  /// Null if the settings are not those of a head.
  static const Head* of(const Json& settings);
};

/// Refuses views, tiles or votes that are not for this kind of model.
void check_passes(const SavedModel& model, const inference::Tiling& tiling, int64_t votes);
/// `--min-score`, checked, or its default.
double least_score(std::optional<double> given);

Evaluated evaluate_scenes(const SavedModel& saved, const EvaluateRequest& request,
                          Monitor& monitor);
Evaluated evaluate_classes(const SavedModel& saved, const EvaluateRequest& request,
                           Monitor& monitor);
Evaluated evaluate_parts(const SavedModel& saved, const EvaluateRequest& request, Monitor& monitor);
Evaluated evaluate_indoors(const SavedModel& saved, const EvaluateRequest& request,
                           Monitor& monitor);
Evaluated evaluate_outdoors(const SavedModel& saved, const EvaluateRequest& request,
                            Monitor& monitor);

Json predict_boxes(const SavedModel& saved, const PredictRequest& request, Monitor& monitor);
Json predict_scenes(const SavedModel& saved, const PredictRequest& request, Monitor& monitor);
Json predict_classes(const SavedModel& saved, const PredictRequest& request, Monitor& monitor);
Json predict_parts(const SavedModel& saved, const PredictRequest& request, Monitor& monitor);

}  // namespace pointveil
