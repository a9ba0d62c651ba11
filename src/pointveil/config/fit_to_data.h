#pragma once

#include "pointveil/core/json.h"
#include "pointveil/data/data_stats.h"

// `TaskSpec::fit_to_data` of the built-in tasks.

namespace pointveil {

/// Sets the range of sizes, and turns the size input off where sizes mean nothing.
void fit_classifier(const data::DataStats& stats, Json& settings, std::vector<std::string>& notes);

/// Switches off the ground check and the heights of vegetation, unless the classes that they need
/// are those of the LAS standard.
void fit_segmenter(const data::DataStats& stats, Json& settings, std::vector<std::string>& notes);

/// Gives the head an output for each part of each class.
void fit_part_segmenter(const data::DataStats& stats, Json& settings,
                        std::vector<std::string>& notes);

/// Sets each class's mean box size, whether boxes are axis-aligned, and the voxel size. Lists that
/// the recipe has for the classes of `task.named` become lists for the classes of the data.
void fit_detector(const data::DataStats& stats, Json& settings, std::vector<std::string>& notes);

}  // namespace pointveil
