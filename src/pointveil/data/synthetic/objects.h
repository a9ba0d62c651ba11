#pragma once

#include "pointveil/core/random.h"
#include "pointveil/data/synthetic/solids.h"

// Synthetic objects in random proportions, in metres, standing on the origin. Road users face +x.

namespace pointveil::data {

/// A class of furniture.
struct Furniture {
  std::string_view name;
  void (*build)(Solids& solids, Random& random);
};

std::span<const Furniture> all_furniture();

/// Builds a car or, one time in five, a van.
void vehicle(Solids& solids, Random& random);
void pedestrian(Solids& solids, Random& random);
void cyclist(Solids& solids, Random& random);

/// Builds a distractor: a skip or hedge of a car's size, a bin, bush or cabinet of a person's, a
/// bench or barrier of a bicycle's, a sign or a tree.
void street_clutter(Solids& solids, Random& random);

}  // namespace pointveil::data
