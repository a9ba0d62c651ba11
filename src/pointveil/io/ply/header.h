#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pointveil/io/scalar_type.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::io {

struct PlyProperty {
  std::string name;  ///< in lower case
  ScalarType type;
  std::optional<ScalarType> length_type;  ///< It is set for a list property.
};

struct PlyElement {
  std::string name;  ///< in lower case
  int64_t count = 0;
  std::vector<PlyProperty> properties;
  const char* end = nullptr;  ///< The end of the line of its last property.
};

struct PlyHeader {
  bool binary = false;
  std::vector<PlyElement> elements;
  std::vector<std::string> comments;
  const char* format_end = nullptr;  ///< The end of the "format" line.

  /// Parses the header, and leaves `text` on the "end_header" line.
  static PlyHeader read(TextScanner& text);
};

}  // namespace pointveil::io
