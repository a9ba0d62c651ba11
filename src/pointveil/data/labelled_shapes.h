#pragma once

#include <string>
#include <vector>

#include "pointveil/data/shape_set.h"

namespace pointveil::data {

/// Labelled shapes to fit a classifier on, and others to score it on.
struct LabelledShapes {
  std::vector<std::string> classes;  ///< in the order of classes.txt, and then by name
  std::vector<Shape> train;
  std::vector<Shape> held_out;
  std::string held_out_name;  ///< "test", "val", or "held-out 20%"

  /// int64 [shapes], rows of `classes`.
  Tensor classes_of(const std::vector<Shape>& shapes) const;

  /// The training split and the first labelled of test and val. Without either, a fifth of each
  /// class is held out, by `seed` and the shapes' content. Letter case does not tell classes
  /// apart. `wanted`, unless empty, holds the codes or names of the only classes to use.
  static LabelledShapes read(const ShapeSet& set, const std::vector<std::string>& wanted,
                             int64_t seed, Monitor& monitor);
};

}  // namespace pointveil::data
