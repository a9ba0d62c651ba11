#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "pointveil/core/json.h"

namespace pointveil {

inline constexpr auto kRecipeSections =
    std::to_array<const char*>({"input", "encoder", "task", "train"});

/// A recipe, and what the caller changes in it.
struct RecipeChoice {
  std::string name;                    ///< of a built-in recipe or a YAML file; empty to be chosen
  std::vector<std::string> overrides;  ///< each "section.key=value"
  std::optional<int64_t> epochs, steps, batch, seed;

  /// Parts of sections that come with pre-trained weights. They go before the overrides.
  Json brought;
  /// Of shapes: whether the recipe's number of points stays, with the brought patches in
  /// proportion.
  bool keeps_points = true;

  /// Every setting of every section, checked. Anything wrong with them is a `UsageError`.
  Json resolve() const;
};

/// Changes the points of a shape, and an encoder's patches in proportion. No weight depends on
/// them.
void set_points(Json& settings, int64_t points);

}  // namespace pointveil
