#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pointveil {

/// Changes ASCII letters only.
std::string lower_case(std::string_view text);

/// The number that the whole of `text` spells, if it does. `base` is for whole numbers.
template <typename Number>
std::optional<Number> number_in(std::string_view text, auto... base) {
  Number value{};
  const auto [end, status] = std::from_chars(text.begin(), text.end(), value, base...);
  return status == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

/// Help for someone who typed `unknown`: "did you mean 'x'?", or else the list of choices.
std::string suggest(std::string_view unknown, const std::vector<std::string>& choices);

/// Text from a file, fit for a message: quoted, escaped and cut short.
std::string excerpt(std::string_view text);

/// Such as "340 MB" or "1.2 GB".
std::string size_text(double bytes);

/// A word that a shell reads back as `text`.
std::string shell_word(std::string_view text);

}  // namespace pointveil
