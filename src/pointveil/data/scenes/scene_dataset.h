#pragma once

#include "pointveil/data/dataset.h"

namespace pointveil::data {

/// A dataset of random crops of scans, as `Crops` gives them. Without splits, it holds out blocks.
std::unique_ptr<Dataset> open_scene_dataset(const DatasetRequest& request, Monitor& monitor);

}  // namespace pointveil::data
