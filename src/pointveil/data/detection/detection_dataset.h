#pragma once

#include "pointveil/data/dataset.h"

namespace pointveil::data {

/// A dataset of frames or windows with their boxes, as `FrameCrops` gives them. Without splits, it
/// holds out whole frames, or a strip of each if there are few.
std::unique_ptr<Dataset> open_detection_dataset(const DatasetRequest& request, Monitor& monitor);

}  // namespace pointveil::data
