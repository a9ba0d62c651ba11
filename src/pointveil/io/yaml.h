#pragma once

#include <string>
#include <string_view>

#include "pointveil/core/json.h"

namespace pointveil {

/// Plain scalars become numbers and booleans where they read as such; quoted ones stay text.
/// Tags are never acted on. Errors give the cause alone.
Json parse_yaml(std::string_view text);

/// Text that `parse_yaml` reads back as `value`.
std::string to_yaml(const Json& value);

}  // namespace pointveil
