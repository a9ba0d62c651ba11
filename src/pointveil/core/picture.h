#pragma once

#include <string>
#include <vector>

#include "pointveil/core/tensor.h"

namespace pointveil {

/// Named sets of points that are drawn together, each in its own colour.
struct Picture {
  struct Layer {
    std::string name;
    Tensor xyz;  ///< [N, 3]
  };
  std::vector<Layer> layers;
};

}  // namespace pointveil
