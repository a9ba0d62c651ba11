#include "pointveil/io/column_map.h"

#include <regex>

#include "pointveil/core/text.h"

namespace pointveil::io {
namespace {

using Names = std::vector<std::string_view>;

/// The names that survey programs use for each axis. The plain letter takes precedence.
const Names& names_of_axis(size_t axis) {
  static const std::array<Names, 3> names{
      {{"x",      "easting",    "east",      "e",         "xcoord",  "xcoordinate", "coordx",
        "posx",   "xpos",       "positionx", "pointx",    "points0", "cartesianx",  "xeasting",
        "fieldx", "rechtswert", "ost",       "longitude", "lon",     "long",        "lng"},
       {"y", "northing", "north", "n", "ycoord", "ycoordinate", "coordy", "posy", "ypos",
        "positiony", "pointy", "points1", "cartesiany", "ynorthing", "fieldy", "hochwert", "nord",
        "latitude", "lat"},
       {"z",
        "elevation",
        "elev",
        "el",
        "zcoord",
        "zcoordinate",
        "coordz",
        "posz",
        "zpos",
        "positionz",
        "pointz",
        "points2",
        "cartesianz",
        "height",
        "h",
        "orthoheight",
        "orthometricheight",
        "altitude",
        "alt",
        "level",
        "rl",
        "zaltitude",
        "fieldz",
        "höhe",
        "hoehe"}}};
  return names.at(axis);
}

const Names& names_of_labels() {
  static const Names names{"classification", "class",    "classid",       "label",
                           "labels",         "semantic", "semanticlabel", "semclass"};
  return names;
}

/// "Easting (ft)" and "easting_ft" give "easting" and "ft".
std::pair<std::string, std::string> name_and_unit(std::string_view full_name) {
  std::string name = lower_case(full_name);
  if (const size_t at = name.find_first_of("(["); at != std::string::npos && at > 0)
    return {name.substr(0, at), name.substr(at)};
  for (const std::string_view unit : {"_m", "_cm", "_mm", "_ft", "_usft"}) {
    if (name.ends_with(unit)) return {name.substr(0, name.size() - unit.size()), std::string(unit)};
  }
  return {name, ""};
}

std::string letters_of(std::string text) {
  std::erase_if(text, [](unsigned char letter) { return letter < 128 && !std::isalnum(letter); });
  return text;
}

class ColumnFinder {
 public:
  explicit ColumnFinder(const Table& table) : table_(table) {
    for (const Column& column : table.columns) plain_names_.push_back(normalised_name(column.name));
  }

  /// The numeric columns that have one of `names`, in the order of `names`.
  std::vector<size_t> all(const Names& names) const {
    std::vector<size_t> matches;
    for (const std::string_view name : names) {
      for (size_t index = 0; index < plain_names_.size(); ++index) {
        const Column& column = table_.columns[index];
        if (plain_names_[index] == name && (column.has_numbers || !column.is_text()))
          matches.push_back(index);
      }
    }
    return matches;
  }

  std::optional<size_t> first(const Names& names) const {
    const std::vector<size_t> matches = all(names);
    return matches.empty() ? std::nullopt : std::optional(numeric(matches[0]));
  }

  size_t axis(size_t axis) const {
    const Names& names = names_of_axis(axis);
    std::vector<size_t> matches = all({names[0]});
    // Of "x" and CloudCompare's "scalar_X", the first is the coordinate.
    if (matches.size() > 1) std::erase_if(matches, [&](size_t i) { return is_scalar(i); });
    if (matches.empty()) matches = all(names);
    if (matches.size() > 1) {
      const auto is_degrees = [&](size_t i) { return plain_names_[i][0] == 'l' && axis < 2; };
      if (!std::ranges::all_of(matches, is_degrees)) std::erase_if(matches, is_degrees);
    }
    if (matches.size() > 1) {
      throw Error("its {} could be {} or {}: name the columns with --columns", names[0],
                  quoted(matches[0]), quoted(matches[1]));
    }
    if (!matches.empty()) return numeric(matches[0]);
    if (const auto text_column = find_column(table_, names[0])) numeric(*text_column);
    throw Error("it has no column {}, only {}: name the columns with --columns", names[0],
                fmt::format("{:.300}", fmt::to_string(fmt::join(table_.names(), ", "))));
  }

  std::optional<size_t> label(const FieldOptions& options) const {
    if (!options.label_field.empty()) {
      if (const auto index = find_column(table_, options.label_field)) return numeric(*index);
      throw Error("it has no field '{}': {}", options.label_field,
                  suggest(options.label_field, table_.names()));
    }
    if (const auto fallback = find_column(table_, options.trained_label_field))
      return numeric(*fallback);
    const std::vector<size_t> matches = all(names_of_labels());
    if (matches.size() > 1) {
      const auto [first, second] = std::minmax(matches[0], matches[1]);
      throw Error("its labels could be {} or {}: choose with --label-field", quoted(first),
                  quoted(second));
    }
    return first(names_of_labels());
  }

 private:
  bool is_scalar(size_t index) const { return table_.columns[index].name.starts_with("scalar_"); }
  std::string quoted(size_t index) const { return "'" + table_.columns[index].name + "'"; }

  size_t numeric(size_t index) const {
    const Column& column = table_.columns[index];
    if (!column.is_text()) return index;
    throw Error("{} in the column {}, where a number belongs", column.first_text_cell,
                quoted(index));
  }

  const Table& table_;
  std::vector<std::string> plain_names_;
};

}  // namespace

std::string normalised_name(std::string_view name) {
  const std::string bare = name_and_unit(name).first;
  return letters_of(bare.starts_with("scalar_") ? bare.substr(7) : bare);
}

std::optional<size_t> axis_named(std::string_view name) {
  const std::string plain = normalised_name(name);
  for (size_t axis = 0; axis < 3; ++axis) {
    if (std::ranges::count(names_of_axis(axis), plain) > 0) return axis;
  }
  return std::nullopt;
}

std::string unit_in_name(std::string_view name) { return name_and_unit(name).second; }

std::optional<double> metres_in(std::string_view unit) {
  static const std::vector<std::pair<std::regex, double>> units{
      {std::regex("m|met(re|er)s?"), 1},
      {std::regex("cm|centimet(re|er)s?"), 0.01},
      {std::regex("mm|millimet(re|er)s?"), 0.001},
      {std::regex("km"), 1000},
      {std::regex("in|inch(es)?"), 0.0254},
      {std::regex("(i|int|international)?(ft|foot|feet)"), 0.3048},
      {std::regex("(us|s|survey|ussurvey)(ft|foot|feet)|(ft|foot|feet)us"), 1200.0 / 3937}};
  const std::string letters = letters_of(lower_case(unit.substr(0, 40)));
  for (const auto& [names, metres] : units) {
    if (std::regex_match(letters, names)) return metres;
  }
  return std::nullopt;
}

bool is_label_name(std::string_view name) {
  return std::ranges::count(names_of_labels(), normalised_name(name)) > 0;
}

std::optional<size_t> find_column(const Table& table, std::string_view name) {
  if (name.empty()) return std::nullopt;
  for (const auto spelling : {lower_case, normalised_name}) {
    const auto match = std::ranges::find(
        table.columns, spelling(name), [&](const Column& column) { return spelling(column.name); });
    if (match != table.columns.end()) return match - table.columns.begin();
  }
  return std::nullopt;
}

ColumnMap ColumnMap::of(const Table& table, const FieldOptions& options) {
  const ColumnFinder find(table);
  return {.xyz = {find.axis(0), find.axis(1), find.axis(2)},
          .colour = {find.first({"red", "r", "diffusered", "rf", "colorred"}),
                     find.first({"green", "g", "diffusegreen", "gf", "colorgreen"}),
                     find.first({"blue", "b", "diffuseblue", "bf", "colorblue"})},
          .intensity = find.first({"intensity", "reflectance", "remission", "reflectivity", "i"}),
          .elongation = find.first({"elongation"}),
          .return_number = find.first({"returnnumber"}),
          .returns = find.first({"numberofreturns"}),
          .label = options.ignore_labels ? std::nullopt : find.label(options)};
}

void read_units(const ColumnMap& column_map, Table& table) {
  const auto name = [&](size_t axis) { return table.columns[column_map.xyz[axis]].name; };
  const std::optional<double> horizontal = metres_in(unit_in_name(name(0)));
  const std::optional<double> vertical = metres_in(unit_in_name(name(2)));
  if (normalised_name(name(0)).starts_with('l')) {
    table.crs = {.name = "longitude and latitude",
                 .unusable_reason = "its coordinates are degrees"};
  } else if (horizontal) {
    table.crs = {.horizontal = *horizontal, .vertical = vertical.value_or(*horizontal)};
  } else {
    table.unclear_unit = vertical.value_or(1) != 1;
  }
}

}  // namespace pointveil::io
