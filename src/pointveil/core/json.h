#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace pointveil {

using Json = nlohmann::ordered_json;

inline Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

/// Serialises `value`. Bytes that are not UTF-8, which file names may hold, become U+FFFD.
inline std::string to_text(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace pointveil
