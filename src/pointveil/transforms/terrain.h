#pragma once

#include "pointveil/core/random.h"

namespace pointveil::transforms {

/// Random terrain for augmentation: a hillside with a valley or a ridge, and rolling ground. Adding
/// its heights to z bends the ground, but leaves walls and trees upright and as tall as they were.
class RandomTerrain {
 public:
  /// No part is steeper than `slope`, as rise over run. `width` sets the horizontal scale of the
  /// valley and the waves, which lie near the origin.
  RandomTerrain(double slope, double width, Random& random);

  /// Returns the terrain's height [N] at the x and y of `xyz` [N, 3].
  Tensor heights_at(const Tensor& xyz) const;

 private:
  /// A height profile along one horizontal direction.
  struct Profile {
    double angle;
    double offset;
    double slope;  ///< Its steepest slope.
    double width;

    Tensor distance_to(const Tensor& xyz) const;
  };

  Profile hillside_{}, valley_{}, waves_{};
};

}  // namespace pointveil::transforms
