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
    Tensor colours;      ///< [N, 3] from 0 to 1, if each point has its own
    bool lines = false;  ///< the points are the ends of lines, two by two
  };
  std::vector<Layer> layers;
  std::string title;
  std::string row;  ///< pictures that follow each other under one heading share a frame
};

}  // namespace pointveil
