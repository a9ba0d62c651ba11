#pragma once

#include "pointveil/data/index/dataset_index.h"
#include "pointveil/inference/evaluation.h"

// The part of `evaluate` that differs between the kinds of data: finding and reading ground truth.

namespace pointveil::inference {

/// Gives the evaluation of one split, or nothing if it has no ground truth to score.
using SplitScorer = std::function<std::optional<Evaluation>(data::Split, data::LeakageCheck&)>;

/// Tries the splits of `index` in the order of preference. `items` is "shapes" or "scans".
std::optional<Evaluation> score_first_split(const data::DatasetIndex& index,
                                            const EvaluationJob& job, std::string_view items,
                                            Monitor& monitor, const SplitScorer& score);

Evaluation evaluate_objects(const EvaluationJob& job, Monitor& monitor);
Evaluation evaluate_scenes(const EvaluationJob& job, Monitor& monitor);
Evaluation evaluate_frames(const EvaluationJob& job, Monitor& monitor);

}  // namespace pointveil::inference
