#pragma once

#include <vector>

#include "pointveil/data/index/dataset_index.h"
#include "pointveil/data/scenes/scan.h"

namespace pointveil::data {

inline constexpr std::string_view kDemoStreets = "demo:streets";

/// The first three have boxes.
ClassNames demo_street_classes();

/// Synthetic, labelled streets, each one turn of a lidar of 64 beams that is 1.8 m above the road.
/// Vehicles, pedestrians and cyclists stand out to 40 m among clutter of their sizes, and hide each
/// other. Intensities are random, so they do not give a class away. The splits share no street.
std::vector<ScanSource> demo_streets(Split split);

}  // namespace pointveil::data
