#include "pointveil/io/text/sniff.h"

#include <set>

#include "pointveil/core/text.h"
#include "pointveil/io/readers.h"
#include "pointveil/io/text/dialect.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::io {
namespace {

constexpr size_t kSniffedBytes = 1 << 17;

/// Only short tables are skipped because of their columns. A long one may be a scan.
bool is_short(std::string_view text) {
  constexpr int64_t kMaxLines = 300;
  return text.size() < kSniffedBytes && std::ranges::count(text, '\n') < kMaxLines;
}

bool is_readable(std::string_view text, const FieldOptions& options) try {
  read_text(text, options);
  return true;
} catch (const Error&) {
  return false;
}

/// Whether most rows have three numbers side by side, and few words.
bool has_rows_of_points(std::string_view text, const Dialect& dialect) {
  constexpr int64_t kMaxWords = 3;
  const auto is_number = [](std::string_view cell) { return parse_number(cell).has_value(); };
  const auto is_word = [&](std::string_view cell) { return !is_number(cell) && !is_missing(cell); };
  Splitter splitter(dialect.separator);
  int64_t rows = 0;
  int64_t points = 0;
  for (Lines lines(text); rows < 100 && lines.next();) {
    if (lines.number() < dialect.first_row || lines.is_comment()) continue;
    const auto& cells = splitter.split(lines.line());
    const bool is_point = !std::ranges::search_n(cells, 3, true, {}, is_number).empty() &&
                          std::ranges::count_if(cells, is_word) <= kMaxWords;
    ++rows;
    points += is_point ? 1 : 0;
  }
  return 2 * points > rows;
}

/// Whether the text becomes readable once its leading columns are named as IDs or times.
bool begins_with_index(std::string_view text) {
  return !is_readable(text, {}) && (is_readable(text, {{"id", "x", "y", "z"}}) ||
                                    is_readable(text, {{"date", "time", "x", "y", "z"}}));
}

/// Returns the names on the first line, if a separator splits the next two lines into as many
/// cells.
std::vector<std::string> header_of_table(std::string_view text) {
  for (const char separator : {'\t', ';', '|', ','}) {
    Splitter splitter(separator);
    std::vector<std::string> names;
    int rows = 0;
    for (Lines lines(text); lines.next();) {
      const auto& cells = splitter.split(lines.line());
      if (names.empty()) {
        if (cells.size() < 3 || count_numbers(cells) > 0) break;
        names.assign(cells.begin(), cells.end());
      } else if (cells.size() != names.size()) {
        break;
      } else if (++rows == 2) {
        return names;
      }
    }
  }
  return {};
}

bool mentions_axes(std::string_view text) {
  constexpr int64_t kMaxLinesSearched = 300;
  for (Lines lines(text); lines.next() && lines.number() <= kMaxLinesSearched;) {
    for (const char separator : {',', ';', '\t', kWhitespace}) {
      if (Dialect{.separator = separator, .row_width = kMaxColumns}.is_a_header(lines)) return true;
    }
  }
  return false;
}

/// Whether most lines have a word, and some have a digit.
bool is_wordy(std::string_view text) {
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0 || c >= 128; };
  int64_t total = 0;
  int64_t wordy = 0;
  int64_t with_digit = 0;
  for (Lines lines(text); lines.next(); ++total) {
    const std::string_view line = lines.line();
    wordy += std::ranges::search_n(line, 4, true, {}, is_letter).empty() ? 0 : 1;
    with_digit += line.find_first_of("0123456789") == std::string_view::npos ? 0 : 1;
  }
  return total >= 3 && 2 * wordy > total && with_digit >= 2;
}

/// Whether a header is that of a trajectory or of camera poses: it has three orientation columns,
/// or no x other than a longitude.
bool is_header_of_poses(const std::vector<std::string>& header) {
  static const std::set<std::string> attitudes{"roll", "pitch", "yaw", "heading", "omega",
                                               "phi",  "kappa", "qx",  "qy",      "qw"};
  const auto is_attitude = [](const std::string& name) {
    return attitudes.contains(normalised_name(name));
  };
  const auto is_easting = [](const std::string& name) {
    return axis_named(name) == 0 && !normalised_name(name).starts_with('l');
  };
  return std::ranges::count_if(header, is_attitude) >= 3 ||
         std::ranges::none_of(header, is_easting);
}

}  // namespace

bool has_rows_of_numbers(std::string_view text) {
  return Dialect::of(text.substr(0, 1 << 10)) || Dialect::of(text.substr(0, kSniffedBytes));
}

bool could_be_cloud(std::string_view text, bool columns_are_named) {
  const std::string_view start = text.substr(0, kSniffedBytes);
  const std::optional<Dialect> dialect = Dialect::of(start);
  if (!dialect || dialect->names_axes) return dialect.has_value();
  return has_rows_of_points(start, *dialect) &&
         (columns_are_named || !is_short(text) || !begins_with_index(text));
}

bool looks_like_cloud(std::string_view text, bool columns_are_named) {
  constexpr int64_t kMaxRowsOfPose = 4;
  const std::optional<Dialect> dialect = Dialect::of(text.substr(0, kSniffedBytes));
  return dialect && (dialect->names_axes ||
                     (dialect->header.empty() && dialect->sampled_rows > kMaxRowsOfPose &&
                      could_be_cloud(text, columns_are_named)));
}

bool looks_like_other_table(std::string_view text, bool columns_are_named) {
  const std::string_view top = text.substr(0, 256);
  if (top.find_first_not_of("0123456789+-.,;eE \t\r\n") == std::string_view::npos ||
      top.find('\0') != std::string_view::npos)
    return false;
  const bool trusts_header = !columns_are_named && is_short(text);
  const std::string_view start = text.substr(0, kSniffedBytes);
  std::optional<Dialect> dialect = Dialect::of(text.substr(0, 1 << 10));
  if (!dialect) dialect = Dialect::of(start);
  if (dialect && dialect->names_axes) return trusts_header && is_header_of_poses(dialect->header);

  if (trusts_header) {
    const auto names =
        dialect && !dialect->header.empty() ? dialect->header : header_of_table(start);
    const auto is_axis = [](const std::string& name) { return axis_named(name).has_value(); };
    if (!names.empty()) return std::ranges::count_if(names, is_axis) < 2;
  }
  return !(dialect && has_rows_of_points(start, *dialect)) && is_wordy(start) &&
         !mentions_axes(start);
}

int64_t points_counted_in(std::string_view text) {
  constexpr int64_t kMinRowBytes = 6;
  Lines lines(text);
  if (!lines.next()) return 0;
  Splitter splitter(kWhitespace);
  const auto& cells = splitter.split(lines.line());
  const int64_t count = cells.size() == 1 ? number_in<int64_t>(cells[0]).value_or(0) : 0;
  return count <= std::ssize(text) / kMinRowBytes ? count : 0;
}

}  // namespace pointveil::io
