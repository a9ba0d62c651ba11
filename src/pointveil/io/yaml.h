#pragma once

#include <string>
#include <string_view>

#include "pointveil/core/json.h"

namespace pointveil {

/// Parses one YAML document. Unquoted scalars become numbers or booleans where they parse as such,
/// and quoted ones stay strings. Tags are ignored. Errors give the cause without the path.
Json parse_yaml(std::string_view text);

/// Returns YAML that `parse_yaml` reads back as `value`.
std::string to_yaml(const Json& value);

}  // namespace pointveil
