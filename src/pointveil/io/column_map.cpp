#include "pointveil/io/column_map.h"

#include <regex>

#include "pointveil/core/text.h"

namespace pointveil::io {
namespace {

using Names = std::vector<std::string_view>;

/// What survey programs call each axis. The letter itself goes before any other.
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
std::pair<std::string, std::string> name_and_unit(std::string_view spelt) {
  std::string name = lower_case(spelt);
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

class Finder {
 public:
  explicit Finder(const Table& table) : table_(table) {
    for (const Column& column : table.columns) plain_.push_back(plain_name(column.name));
  }

  /// The columns of numbers that have one of the names, in the order of those.
  std::vector<size_t> all(const Names& names) const {
    std::vector<size_t> places;
    for (const std::string_view name : names) {
      for (size_t place = 0; place < plain_.size(); ++place) {
        const Column& column = table_.columns[place];
        if (plain_[place] == name && (column.has_numbers || !column.is_text()))
          places.push_back(place);
      }
    }
    return places;
  }

  std::optional<size_t> first(const Names& names) const {
    const std::vector<size_t> places = all(names);
    return places.empty() ? std::nullopt : std::optional(numeric(places[0]));
  }

  size_t axis(size_t axis) const {
    const Names& names = names_of_axis(axis);
    std::vector<size_t> places = all({names[0]});
    // Of "x" and CloudCompare's "scalar_X", the first is the coordinate.
    if (places.size() > 1) std::erase_if(places, [&](size_t i) { return is_scalar(i); });
    if (places.empty()) places = all(names);
    if (places.size() > 1) {
      const auto is_degrees = [&](size_t i) { return plain_[i][0] == 'l' && axis < 2; };
      if (!std::ranges::all_of(places, is_degrees)) std::erase_if(places, is_degrees);
    }
    if (places.size() > 1) {
      throw Error("its {} could be {} or {}: name the columns with --columns", names[0],
                  shown(places[0]), shown(places[1]));
    }
    if (!places.empty()) return numeric(places[0]);
    if (const auto words = find_column(table_, names[0])) numeric(*words);
    throw Error("it has no column {}, only {}: name the columns with --columns", names[0],
                fmt::format("{:.300}", fmt::to_string(fmt::join(table_.names(), ", "))));
  }

  std::optional<size_t> label(const FieldOptions& choice) const {
    if (!choice.label_field.empty()) {
      if (const auto place = find_column(table_, choice.label_field)) return numeric(*place);
      throw Error("it has no field '{}': {}", choice.label_field,
                  suggest(choice.label_field, table_.names()));
    }
    if (const auto usual = find_column(table_, choice.usual_label_field)) return numeric(*usual);
    const std::vector<size_t> places = all(names_of_labels());
    if (places.size() > 1) {
      const auto [first, second] = std::minmax(places[0], places[1]);
      throw Error("its labels could be {} or {}: choose with --label-field", shown(first),
                  shown(second));
    }
    return first(names_of_labels());
  }

 private:
  bool is_scalar(size_t place) const { return table_.columns[place].name.starts_with("scalar_"); }
  std::string shown(size_t place) const { return "'" + table_.columns[place].name + "'"; }

  size_t numeric(size_t place) const {
    const Column& column = table_.columns[place];
    if (!column.is_text()) return place;
    throw Error("{} in the column {}, where a number belongs", column.first_word, shown(place));
  }

  const Table& table_;
  std::vector<std::string> plain_;
};

}  // namespace

std::string plain_name(std::string_view name) {
  const std::string bare = name_and_unit(name).first;
  return letters_of(bare.starts_with("scalar_") ? bare.substr(7) : bare);
}

std::optional<size_t> axis_named(std::string_view name) {
  const std::string plain = plain_name(name);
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
  return std::ranges::count(names_of_labels(), plain_name(name)) > 0;
}

std::optional<size_t> find_column(const Table& table, std::string_view name) {
  if (name.empty()) return std::nullopt;
  for (const auto spelling : {lower_case, plain_name}) {
    const auto found = std::ranges::find(
        table.columns, spelling(name), [&](const Column& column) { return spelling(column.name); });
    if (found != table.columns.end()) return found - table.columns.begin();
  }
  return std::nullopt;
}

ColumnMap ColumnMap::of(const Table& table, const FieldOptions& choice) {
  const Finder find(table);
  return {.xyz = {find.axis(0), find.axis(1), find.axis(2)},
          .colour = {find.first({"red", "r", "diffusered", "rf", "colorred"}),
                     find.first({"green", "g", "diffusegreen", "gf", "colorgreen"}),
                     find.first({"blue", "b", "diffuseblue", "bf", "colorblue"})},
          .intensity = find.first({"intensity", "reflectance", "remission", "reflectivity", "i"}),
          .elongation = find.first({"elongation"}),
          .return_number = find.first({"returnnumber"}),
          .returns = find.first({"numberofreturns"}),
          .label = choice.ignore_labels ? std::nullopt : find.label(choice)};
}

void read_units(const ColumnMap& column_map, Table& table) {
  const auto name = [&](size_t axis) { return table.columns[column_map.xyz[axis]].name; };
  const std::optional<double> across = metres_in(unit_in_name(name(0)));
  const std::optional<double> up = metres_in(unit_in_name(name(2)));
  if (plain_name(name(0)).starts_with('l')) {
    table.crs = {.name = "longitude and latitude", .unfit = "its coordinates are degrees"};
  } else if (across) {
    table.crs = {.horizontal = *across, .vertical = up.value_or(*across)};
  } else {
    table.unclear_unit = up.value_or(1) != 1;
  }
}

}  // namespace pointveil::io
