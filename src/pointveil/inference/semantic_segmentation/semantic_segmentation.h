#pragma once

#include "pointveil/inference/evaluation.h"
#include "pointveil/inference/file_jobs.h"

namespace pointveil::inference {

/// Labels the points of a scan, tile by tile, with any task that has `Task::point_logits`.
std::unique_ptr<Predictor> point_segmenter(TrainedModel model, InferenceOptions options);

/// The mIoU and accuracy over points, and their confusion matrix. The mean leaves out the classes
/// that the ground truth lacks.
std::unique_ptr<Metric> miou_metric(const Predictor& predictor, std::vector<int64_t> codes);

/// Writes a copy of each scan with new labels. Adjacent tiles give each other context.
Json write_point_labels(Predictor& predictor, const FileRequest& request, Monitor& monitor);

}  // namespace pointveil::inference
