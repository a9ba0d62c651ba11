#pragma once

#include <span>
#include <string_view>

#include "pointveil/core/random.h"
#include "pointveil/data/synthetic/solids.h"

namespace pointveil::data {

/// A kind of generated object. It is built in metres, on the floor around the origin.
struct Furniture {
  std::string_view name;
  void (*build)(Solids& solids, Random& random);
};

std::span<const Furniture> all_furniture();

}  // namespace pointveil::data
