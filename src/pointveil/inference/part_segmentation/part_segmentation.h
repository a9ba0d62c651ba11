#pragma once

#include "pointveil/inference/evaluation.h"
#include "pointveil/inference/file_jobs.h"

namespace pointveil::inference {

/// Labels the points of shapes with a `PartSegmentation` task. A shape's category is the one that
/// the user gave, or else its own class, or else a guess.
std::unique_ptr<Predictor> part_segmenter(TrainedModel model, InferenceOptions options);

/// ShapeNetPart's instance and class mIoU. It takes one shape at a time.
std::unique_ptr<Metric> part_iou_metric(const Predictor& predictor, std::vector<int64_t> codes);

/// Writes a copy of each shape with the part of each point. An array of shapes gets a folder.
Json write_part_labels(Predictor& predictor, const FileRequest& request, Monitor& monitor);

}  // namespace pointveil::inference
