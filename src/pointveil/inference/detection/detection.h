#pragma once

#include "pointveil/inference/evaluation.h"
#include "pointveil/inference/file_jobs.h"

namespace pointveil::inference {

/// Finds the boxes of a frame with any `Detector`.
std::unique_ptr<Predictor> box_detector(TrainedModel model, InferenceOptions options);

/// The mAP of ScanNet and SUN RGB-D, at IoUs of 0.25 and 0.5.
std::unique_ptr<Metric> indoor_ap_metric(const Predictor& predictor, std::vector<int64_t> codes);

/// Waymo's mAP and mAPH, in 3D and in bird's-eye view, at both levels of difficulty.
std::unique_ptr<Metric> waymo_ap_metric(const Predictor& predictor, std::vector<int64_t> codes);

/// Writes the boxes of each scan as JSON, or as KITTI's labels.
Json write_boxes(Predictor& predictor, const FileRequest& request, Monitor& monitor);

}  // namespace pointveil::inference
