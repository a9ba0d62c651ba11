#pragma once

#include <string>
#include <string_view>

namespace pointveil::io {

/// Escapes text as one CSV cell. Text that a spreadsheet would run as a formula gets a leading
/// apostrophe, which prevents CSV injection.
inline std::string csv_cell(std::string_view text, char separator = ',') {
  const bool is_formula = text.find_first_of("=+-@\t\r") == 0;
  if (!is_formula && text.find_first_of(",;\"\t\r\n") == std::string_view::npos &&
      text.find(separator) == std::string_view::npos) {
    return std::string(text);
  }
  std::string cell = is_formula ? "\"'" : "\"";
  for (const char character : text) cell.append(character == '"' ? 2 : 1, character);
  return cell + '"';
}

}  // namespace pointveil::io
