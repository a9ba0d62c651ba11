#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pointveil {

/// Only ASCII letters are changed.
std::string lower_case(std::string_view text);

/// Parses the whole of `text` as a number, or returns nothing. `base` applies to integers.
template <typename Number>
std::optional<Number> number_in(std::string_view text, auto... base) {
  Number value{};
  const auto [end, status] = std::from_chars(text.begin(), text.end(), value, base...);
  return status == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

/// The choice that someone who typed `unknown` most likely meant, if any is close. A choice is
/// close if `unknown` misspells it, begins it, or is the field's usual word for it ("lr" for
/// "train.rate"). Case, leading dashes, '-' for '_', and a missing or wrong section do not prevent
/// a match.
std::optional<std::string> closest_match(std::string_view unknown,
                                         const std::vector<std::string>& choices);

/// The end of a message about `unknown`: "did you mean 'x'?" with the closest match, or "did you
/// mean 'x' or 'y'?" with equally close ones. If none is close, it lists all the choices.
std::string suggest(std::string_view unknown, const std::vector<std::string>& choices);

/// Quotes, escapes and truncates text from a file, so that a message can show it.
std::string excerpt(std::string_view text);

/// Formats a size, such as "340 MB" or "1.2 GB".
std::string size_text(double bytes);

/// Quotes `text` where needed, so that a POSIX shell reads it back as one word.
std::string shell_word(std::string_view text);

}  // namespace pointveil
