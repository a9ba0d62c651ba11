#include "pointveil/io/boxes/box_text.h"

#include <numbers>
#include <regex>

#include "pointveil/core/text.h"
#include "pointveil/io/column_map.h"
#include "pointveil/io/text/cells.h"
#include "pointveil/io/text/scanner.h"

namespace pointveil::io {
namespace {

using Cells = std::vector<std::string_view>;

enum Field : uint8_t { kX, kY, kZ, kLength, kWidth, kHeight, kYaw, kClass, kFields };

constexpr std::string_view kExpected = "x y z dx dy dz yaw class";
constexpr int kMaxTitleLines = 40;

/// The column index of each field.
struct Columns {
  std::array<size_t, kFields> indices{0, 1, 2, 3, 4, 5, 6, 7};
  size_t count = kFields;
  bool in_degrees = false;
  bool are_named = false;

  /// Returns an empty string if the row is too short for the field.
  std::string_view cell_of(Field field, const Cells& cells) const {
    return indices[field] < cells.size() ? cells[indices[field]] : "";
  }
};

std::optional<Field> field_named(std::string_view name) {
  static const std::array<std::regex, kFields> names{
      std::regex("(c|cent(re|er)|pos|position)?x(cent(re|er))?|easting"),
      std::regex("(c|cent(re|er)|pos|position)?y(cent(re|er))?|northing"),
      std::regex("(c|cent(re|er)|pos|position)?z(cent(re|er))?|elevation"),
      std::regex("(d|size|dim)x|xsize|l|length"),
      std::regex("(d|size|dim)y|ysize|w|width"),
      std::regex("(d|size|dim)z|zsize|h|height"),
      std::regex("(yaw|heading|headingangle|rz|rotz|theta)(deg|degrees|rad|radians)?"),
      std::regex("(class|label|category)(name|id)?|type|name")};
  const std::string plain = normalised_name(name.substr(0, 40));
  for (size_t field = 0; field < kFields; ++field) {
    if (std::regex_match(plain, names[field])) return static_cast<Field>(field);
  }
  return std::nullopt;
}

int64_t fields_named_in(const Cells& cells) {
  return std::ranges::count_if(cells, [](auto cell) { return field_named(cell).has_value(); });
}

/// Ranks a column that may hold the class. The most likely has rank 0.
int rank_as_class(std::string_view cell) {
  const std::string name = normalised_name(cell);
  return name == "name" ? 3 : name.ends_with("id") ? 2 : name.ends_with("name") ? 0 : 1;
}

/// Strips a comment's marker and heading, or a data line's trailing comment.
std::string_view content_of(const Lines& lines) {
  const std::string_view line = lines.line();
  if (!lines.is_comment()) return line.substr(0, std::min(line.find(" # "), line.find("\t# ")));
  const size_t colon = line.rfind(':');
  return line.substr(colon != std::string_view::npos
                         ? colon + 1
                         : std::min(line.size(), line.find_first_not_of(" \t#/%")));
}

bool says_degrees(std::string_view cell) {
  return lower_case(cell).find("deg") != std::string::npos ||
         cell.find("°") != std::string_view::npos;
}

/// Returns nothing unless `cells` name most of the fields. If they do not name each exactly once, a
/// comment line is ignored, and any other line is an error.
std::optional<Columns> box_header(const Cells& cells, const Lines& lines) {
  int class_rank = std::numeric_limits<int>::max();
  std::multimap<Field, size_t> field_columns;
  Columns columns{.count = 0, .are_named = true};
  for (const std::string_view cell : cells) {
    // With whitespace as the separator, the unit in "yaw (deg)" is a separate cell.
    const bool is_unit = columns.count > 0 && (cell.starts_with('(') || cell.starts_with('['));
    columns.count += is_unit ? 0 : 1;
    const std::optional<Field> field = is_unit ? std::nullopt : field_named(cell);
    if (field == kClass && rank_as_class(cell) > class_rank) continue;
    if (field == kClass && rank_as_class(cell) < class_rank) {
      class_rank = rank_as_class(cell);
      field_columns.erase(kClass);
    }
    if (field) field_columns.emplace(*field, columns.count - 1);
    const auto yaw = field_columns.find(kYaw);
    if (yaw != field_columns.end() && yaw->second + 1 == columns.count)
      columns.in_degrees = says_degrees(cell);
  }
  if (field_columns.size() < kFields - 2) return std::nullopt;
  for (size_t field = 0; field < kFields; ++field) {
    if (field_columns.count(static_cast<Field>(field)) != 1) {
      if (lines.is_comment()) return std::nullopt;
      lines.fail(fmt::format("the header must name each of {} once", kExpected));
    }
    columns.indices[field] = field_columns.find(static_cast<Field>(field))->second;
  }
  return columns;
}

bool is_row_of_units(const Cells& cells, const Columns& columns) {
  return count_numbers(cells) == 0 && (metres_in(normalised_name(columns.cell_of(kX, cells))) ||
                                       normalised_name(columns.cell_of(kClass, cells)).empty());
}

/// Chooses the separator that gives the first lines the most numbers or field names. Ties go to the
/// most numbers. Commas may be decimal marks, so they are tried last.
char box_separator(std::string_view text) {
  constexpr int kSampledLinesOfBoxes = 50;
  const auto score = [&](char separator) {
    Splitter splitter(separator);
    Lines lines(text);
    int64_t numbers = 0;
    int64_t names = 0;
    for (int i = 0; i < kSampledLinesOfBoxes && lines.next(); ++i) {
      const Cells& cells = splitter.split(content_of(lines));
      numbers = std::max(numbers, count_numbers(cells));
      names = std::max(names, fields_named_in(cells));
    }
    return std::pair(std::min<int64_t>(std::max(numbers, names), kClass),
                     std::min<int64_t>(numbers, kClass));
  };
  return std::ranges::max({';', '\t', '|', kWhitespace, ','}, {}, score);
}

/// Converts "3.0", as NumPy writes a class code, to "3". Names are returned unchanged.
std::string as_label(std::string text) {
  const std::optional<double> code = parse_number(text);
  if (!code) return text;
  if (!(*code >= 0 && *code < 0x1p31) || *code != std::floor(*code))
    throw Error("its class is {}, which is neither a name nor a whole number from 0",
                excerpt(text));
  return std::to_string(static_cast<int64_t>(*code));
}

Object object_in(const Cells& cells, const Columns& columns, bool by_whitespace) {
  const size_t needed = std::ranges::max(columns.indices) + 1;
  // With whitespace as the separator, a class in the last column may have several words.
  const bool has_multiword_class = by_whitespace && columns.indices[kClass] + 1 == columns.count &&
                                   cells.size() > columns.count &&
                                   !parse_number(cells[columns.count - 1]) &&
                                   !parse_number(cells.back());
  if (cells.size() < needed || (cells.size() > columns.count && !has_multiword_class)) {
    throw Error(
        "it has {} values, and a box has {}{}", cells.size(), columns.count,
        columns.are_named ? "" : fmt::format(": {}. For other columns, add a header", kExpected));
  }
  std::array<double, kClass> values{};
  for (size_t field = 0; field < kClass; ++field) {
    const std::string_view cell = cells[columns.indices[field]];
    if (!parse_number(cell))
      throw Error("it has {} where a number belongs, in {}", excerpt(cell), kExpected);
    values[field] = *parse_number(cell);
  }
  const Box box{{values[kX], values[kY], values[kZ]},
                {values[kLength], values[kWidth], values[kHeight]},
                values[kYaw] * (columns.in_degrees ? std::numbers::pi / 180 : 1)};
  check_box(box);
  if (std::abs(box.yaw) > 2.5 * std::numbers::pi)
    throw Error("its yaw is {}, which is not radians. For degrees, add a header with yaw_deg",
                values[kYaw]);

  const auto words = std::span(cells).subspan(columns.indices[kClass],
                                              has_multiword_class ? std::dynamic_extent : 1);
  const std::string label = fmt::to_string(fmt::join(words, " "));
  if (is_missing(label) || label.size() > 200)
    throw Error("it has no class, or one of over 200 characters");
  return {box, as_label(label)};
}

}  // namespace

void check_box(const Box& box) {
  constexpr double kMaxMagnitude = 1e12;
  for (size_t axis = 0; axis < 3; ++axis) {
    if (!(std::abs(box.centre[axis]) + std::abs(box.size[axis]) + std::abs(box.yaw) <
          kMaxMagnitude))
      throw Error("a box has a value that is not finite, or is far too large");
    if (box.size[axis] <= 0)
      throw Error("a box's sizes must be above 0, but are {}", fmt::join(box.size, ", "));
  }
}

bool has_box_header(std::string_view text) {
  Splitter splitter(box_separator(text));
  Lines lines(text);
  for (int i = 0; i <= kMaxTitleLines && lines.next(); ++i) {
    if (fields_named_in(splitter.split(content_of(lines))) >= kClass) return true;
  }
  return false;
}

bool has_box_rows(std::string_view text) {
  constexpr int64_t kMaxRows = 200;
  Splitter splitter(box_separator(text));
  int64_t rows = 0;
  int64_t boxes = 0;
  for (Lines lines(text); lines.next();) {
    if (lines.is_comment()) continue;
    if (++rows > kMaxRows) return false;
    const Cells& cells = splitter.split(content_of(lines));
    const int64_t numbers = count_numbers(cells);
    const bool has_name = numbers < std::ssize(cells) && numbers >= kYaw && numbers <= kFields;
    const bool has_code = numbers == kFields && number_in<int64_t>(cells.back()).has_value();
    boxes += has_name || has_code ? 1 : 0;
  }
  return boxes > 0 && 2 * boxes >= rows;
}

std::vector<Object> parse_boxes(std::string_view text) {
  constexpr int64_t kMinNumbersOfRow = 3;
  const char separator = box_separator(text);
  Splitter splitter(separator);
  Columns columns;
  std::vector<Object> objects;
  int titles = 0;
  for (Lines lines(text); lines.next();) {
    const Cells& cells = splitter.split(content_of(lines));
    const bool is_row = !lines.is_comment() && count_numbers(cells) >= kMinNumbersOfRow;
    if (!is_row) {
      if (const auto header = box_header(cells, lines)) {
        columns = *header;
        continue;
      }
      if (lines.is_comment()) continue;
      if (objects.empty() && columns.are_named && is_row_of_units(cells, columns)) {
        columns.in_degrees = columns.in_degrees || says_degrees(columns.cell_of(kYaw, cells));
        continue;
      }
      if (objects.empty() && !columns.are_named && ++titles <= kMaxTitleLines) continue;
    }
    if (objects.size() == kMaxBoxes) lines.fail(fmt::format("a file may have {} boxes", kMaxBoxes));
    try {
      objects.push_back(object_in(cells, columns, separator == kWhitespace));
    } catch (const Error& cause) {
      lines.fail(cause.what());
    }
  }
  if (objects.empty() && titles > 0 && !columns.are_named)
    throw Error("it has no row of {}. For a scene without objects, leave it empty", kExpected);
  return objects;
}

}  // namespace pointveil::io
