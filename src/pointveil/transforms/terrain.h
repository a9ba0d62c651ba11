#pragma once

#include "pointveil/core/random.h"

namespace pointveil::transforms {

/// Random terrain for augmentation: a hillside with a valley or a ridge, and rolling ground. Adding
/// its heights to z bends the ground, but leaves walls and trees upright and as tall as they were.
class RandomTerrain {
 public:
  /// No part is steeper than `slope`, a rise over a run. Its features are `width` wide or more,
  /// and lie around the origin.
  RandomTerrain(double slope, double width, Random& random);

  /// [N]: the height of the terrain at the x and y of `xyz` [N, 3].
  Tensor heights_at(const Tensor& xyz) const;

 private:
  /// A profile that runs along a direction in the plane.
  struct Profile {
    double angle;
    double offset;
    double slope;  ///< the steepest that it gets
    double width;

    Tensor distance_to(const Tensor& xyz) const;
  };

  Profile hillside_{}, valley_{}, waves_{};
};

}  // namespace pointveil::transforms
