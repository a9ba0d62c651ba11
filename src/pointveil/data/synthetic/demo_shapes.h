#pragma once

#include "pointveil/data/objects/shapes.h"

namespace pointveil::data {

inline constexpr std::string_view kDemoShapes = "demo:shapes";

ClassNames demo_shape_classes();

/// Returns synthetic, labelled furniture: boxes and round parts in random proportions, sampled with
/// 1 cm of noise. Each call gives the same shapes, and no shape is in two splits.
std::vector<Shape> demo_shapes(Split split);

}  // namespace pointveil::data
