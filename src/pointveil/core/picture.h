#pragma once

#include <string>
#include <vector>

#include "pointveil/core/tensor.h"

namespace pointveil {

/// More points of one cloud make a page large and slow, and show little more.
inline constexpr int64_t kMaxPointsDrawn = 8000;

/// Named sets of points that are drawn together, each in its own colour.
struct Picture {
  struct Layer {
    std::string name;
    Tensor xyz;          ///< [N, 3]
    Tensor colours;      ///< [N, 3] from 0 to 1, or undefined for one colour
    bool lines = false;  ///< each pair of points is a line segment
  };
  std::vector<Layer> layers;
  std::string title;
  std::string row;  ///< a heading; consecutive pictures with the same one share a view
};

}  // namespace pointveil
