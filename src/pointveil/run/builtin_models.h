#pragma once

#include <array>
#include <string_view>

#include "pointveil/core/files.h"

namespace pointveil {

/// A model that is installed with the program. Its name serves wherever a run is only read.
struct BuiltinModel {
  std::string_view name;
  std::string_view purpose;
};

inline constexpr std::array kBuiltinModels{BuiltinModel{
    "builtin:airborne", "Labels ground, vegetation, buildings and low noise in airborne lidar"}};

/// Whether `run` begins with "builtin:". A folder of such a name is given as "./builtin:...".
bool names_builtin_model(const Path& run);

/// Returns the file of the built-in model that `run` names. Another name is a `UsageError`.
Path builtin_model_file(const Path& run);

}  // namespace pointveil
