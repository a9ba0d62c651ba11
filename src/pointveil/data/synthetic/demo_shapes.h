#pragma once

#include "pointveil/data/objects/shapes.h"

namespace pointveil::data {

inline constexpr std::string_view kDemoShapes = "demo:shapes";

ClassNames demo_shape_classes();

/// Synthetic, labelled furniture: boxes and round parts in random proportions, with noise. Each
/// call gives the same shapes, and the splits share none.
std::vector<Shape> demo_shapes(Split split);

}  // namespace pointveil::data
