#pragma once

#include "pointveil/inference/evaluation.h"
#include "pointveil/inference/file_jobs.h"

namespace pointveil::inference {

/// Classifies shapes with a `Classification` task. Its features are the encoder's summaries.
std::unique_ptr<Predictor> shape_classifier(TrainedModel model, InferenceOptions options);

/// Overall accuracy, mean class accuracy and the confusion matrix of shapes.
std::unique_ptr<Metric> accuracy_metric(const Predictor& predictor, std::vector<int64_t> codes);

/// Writes one CSV file with the class of every shape.
Json write_class_table(Predictor& predictor, const FileRequest& request, Monitor& monitor);

}  // namespace pointveil::inference
