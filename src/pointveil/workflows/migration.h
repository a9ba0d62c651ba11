#pragma once

#include "pointveil/workflows/config.h"

// What runs of an earlier format mean today. A run keeps its format when it is resumed.
//
// Format 1 read GLB files with their axes as stored, had no augmentation for slope, low noise or
// density, and recorded of its training scans only their spacing.

namespace pointveil {

/// Whether the run takes +Y for the up axis of a GLB file.
bool turns_glb(const Config& config);

/// For a run that did not record it: the roughness that scans with this spacing usually have.
double usual_roughness(double spacing);

/// Makes `wanted` the same command as it was when `stored` began, so that it resumes that run. Only
/// the `changes` ("key=value") that the user made to the recipe are kept.
void continue_as(const Config& stored, const std::vector<std::string>& changes, Config& wanted);

}  // namespace pointveil
