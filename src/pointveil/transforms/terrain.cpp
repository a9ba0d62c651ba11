#include "pointveil/transforms/terrain.h"

#include <numbers>

namespace pointveil::transforms {

RandomTerrain::RandomTerrain(double slope, double width, Random& random) {
  double total = 0;
  for (Profile* profile : {&hillside_, &valley_, &waves_}) {
    profile->angle = random.uniform(0, 2 * std::numbers::pi);
    profile->offset = random.uniform(-width, width);
    profile->width = width * random.uniform(1, 4);
    profile->slope = std::pow(random.uniform(-1, 1), 3);  // so that one often dominates
    total += std::abs(profile->slope);
  }
  const double steepest = random.uniform(0, slope);
  for (Profile* profile : {&hillside_, &valley_, &waves_}) profile->slope *= steepest / total;
  valley_.width = width * std::pow(random.uniform(), 2);  // from a V to a bowl
}

Tensor RandomTerrain::Profile::distance_to(const Tensor& xyz) const {
  return xyz.select(1, 0) * std::cos(angle) + xyz.select(1, 1) * std::sin(angle) - offset;
}

Tensor RandomTerrain::heights_at(const Tensor& xyz) const {
  const double wavenumber = std::numbers::pi / waves_.width;
  return hillside_.slope * hillside_.distance_to(xyz) +
         valley_.slope * (valley_.distance_to(xyz).square() + std::pow(valley_.width, 2)).sqrt() +
         waves_.slope / wavenumber * (waves_.distance_to(xyz) * wavenumber).sin();
}

}  // namespace pointveil::transforms
