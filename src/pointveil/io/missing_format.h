#pragma once

#include <string_view>

#include "pointveil/core/error.h"

namespace pointveil::io {

/// Throws the error for a file of a format that this build leaves out. `name` is the format as its
/// CMake option spells it, such as "E57" for POINTVEIL_E57.
[[noreturn]] inline void throw_missing_format(std::string_view name) {
  throw Error(
      "this build of pointveil cannot read {0}: convert the file to another format, or build with "
      "-DPOINTVEIL_{0}=ON",
      name);
}

}  // namespace pointveil::io
