#include "pointveil/io/column_names.h"

#include <cmath>

#include "pointveil/core/text.h"

namespace pointveil::io {
namespace {

/// Statistics of a column's values, ignoring NaN.
struct ColumnStats {
  double min = INFINITY, max = -INFINITY;
  bool integral = true;
  bool strictly_increasing = true;
  bool starts_unit_vector = true;  ///< with the next two columns, it forms vectors of length 1 or 0
  bool sorted = true;              ///< non-decreasing
  int64_t increases = 0;
  double min_step = INFINITY, max_step = 0;

  double extent() const { return max - min; }
  double magnitude() const { return std::max(-min, max); }
  bool is_integral_up_to(double limit) const { return integral && min >= 0 && max <= limit; }
};

std::vector<ColumnStats> column_stats(const Table& table) {
  std::vector<ColumnStats> all_stats(table.columns.size());
  table.for_each([&](const Row& row) {
    for (size_t i = 0; i < all_stats.size(); ++i) {
      const double value = row.values[i];
      if (std::isnan(value)) continue;
      ColumnStats& stats = all_stats[i];
      stats.strictly_increasing = stats.strictly_increasing && value > stats.max;
      stats.sorted = stats.sorted && value >= stats.max;
      if (stats.sorted && value > stats.max && std::isfinite(stats.max)) {
        ++stats.increases;
        stats.min_step = std::min(stats.min_step, value - stats.max);
        stats.max_step = std::max(stats.max_step, value - stats.max);
      }
      stats.integral = stats.integral && value == std::floor(value);
      stats.min = std::min(stats.min, value);
      stats.max = std::max(stats.max, value);
      if (!stats.starts_unit_vector || i + 2 >= all_stats.size()) continue;
      const double length = std::hypot(value, row.values[i + 1], row.values[i + 2]);
      stats.starts_unit_vector = !(length > 0.01 && std::abs(length - 1) > 0.01);
    }
  });
  return all_stats;
}

bool look_like_normals(std::span<const ColumnStats> three) {
  return three[0].starts_unit_vector &&
         std::ranges::any_of(three, [](const ColumnStats& p) { return p.min < 0 || !p.integral; });
}

/// Red, green and blue have similar ranges, unlike an intensity, a return number and a class.
bool look_like_colour(std::span<const ColumnStats> three) {
  const auto [dimmest, brightest] = std::ranges::minmax(three, {}, &ColumnStats::max);
  const auto is_channel = [&](const ColumnStats& p) {
    return p.min >= 0 && (brightest.max <= 1 ? !p.integral : p.integral && p.max > 63);
  };
  return std::ranges::all_of(three, is_channel) && brightest.max <= 65535 &&
         4 * dimmest.max >= brightest.max;
}

/// Names three adjacent columns, if they are the only three that satisfy `look_like`.
void name_triple(Table& table, std::span<const ColumnStats> all_stats,
                 bool (*look_like)(std::span<const ColumnStats>),
                 std::array<const char*, 3> names) {
  std::vector<size_t> starts;
  for (size_t start = 3; start + 3 <= all_stats.size(); ++start) {
    const auto three = std::span(table.columns).subspan(start, 3);
    const auto is_free = [](const Column& c) { return c.name.empty() && !c.is_text(); };
    const auto varies = [](const ColumnStats& p) { return p.min < p.max; };  // unlike an alpha
    if (std::ranges::all_of(three, is_free) && look_like(all_stats.subspan(start, 3)) &&
        (start == 3 || std::ranges::all_of(all_stats.subspan(start, 3), varies))) {
      starts.push_back(start);
    }
  }
  if (starts.size() != 1) return;
  for (size_t i = 0; i < 3; ++i) table.columns[starts[0] + i].name = names.at(i);
}

/// Tells fractional timestamps in the first column from an x coordinate, which may be sorted too.
bool looks_like_time(const std::vector<ColumnStats>& all_stats, int64_t rows) {
  constexpr int64_t kMinIncreases = 8;
  const ColumnStats& first = all_stats[0];
  const ColumnStats& fourth = all_stats[3];
  if (first.integral) return false;
  const auto [narrow, wide] = std::minmax({all_stats[1].extent(), all_stats[2].extent()});
  const bool is_out_of_scale = 10 * first.extent() < narrow || first.extent() > 10 * wide;
  const bool is_far_larger = first.min > 1e4 && first.min > 50 * std::max(all_stats[1].magnitude(),
                                                                          all_stats[2].magnitude());
  if (is_far_larger && (is_out_of_scale || first.min > 1e8)) return true;
  if (!first.sorted || first.increases < kMinIncreases) return false;

  const bool is_steady = first.strictly_increasing && first.max_step < 1.1 * first.min_step;
  const bool is_grid = 8 * first.increases < rows && !is_out_of_scale;
  const bool fourth_could_be_z = !fourth.integral && fourth.magnitude() > 1.01;
  return first.min > 1e8 ? first.min > 2 * all_stats[1].magnitude()
                         : is_steady || (!is_grid && fourth_could_be_z) ||
                               (is_out_of_scale && fourth.integral == all_stats[2].integral);
}

/// Whether the first column holds point names or IDs, the row numbers of a grid, or timestamps.
bool looks_like_index(const Table& table, const std::vector<ColumnStats>& all_stats) {
  const ColumnStats& first = all_stats[0];
  if (!table.columns[0].has_numbers) return true;
  if (table.rows <= 2 || all_stats[1].strictly_increasing) return false;
  return (first.integral &&
          (first.strictly_increasing || (!all_stats[2].integral && !all_stats[3].integral))) ||
         (first.strictly_increasing && first.min > 1e9) || looks_like_time(all_stats, table.rows);
}

/// Leica scanners write signed 12-bit intensities, and labels are never that negative.
bool looks_like_signed_intensity(const ColumnStats& stats) {
  return stats.integral && stats.min < -255 && stats.magnitude() <= 2048;
}

/// The first colour column among the seven of a PTS file, or nothing if that is ambiguous.
std::optional<size_t> start_of_pts_colour(const std::vector<ColumnStats>& all_stats) {
  const auto three = [&](size_t start) { return std::span(all_stats).subspan(start, 3); };
  const auto are_integral_up_to = [&](size_t start, double limit) {
    return std::ranges::all_of(three(start),
                               [&](const ColumnStats& p) { return p.is_integral_up_to(limit); });
  };
  const auto could_be_colour = [&](size_t start) {
    return are_integral_up_to(start, 65535) ||
           std::ranges::all_of(three(start),
                               [](const ColumnStats& p) { return p.min >= 0 && p.max <= 1; });
  };
  if (are_integral_up_to(3, 255) && !are_integral_up_to(4, 255) && all_stats[5].max > 1) return 3;
  if (!could_be_colour(4)) return could_be_colour(3) ? std::optional<size_t>(3) : std::nullopt;
  // A last column that is far darker than the three before it may be a label.
  const bool is_last_dark = look_like_colour(three(3)) && 4 * all_stats[6].max < all_stats[5].max;
  return is_last_dark ? std::nullopt : std::optional<size_t>(4);
}

void guess_names(Table& table, bool is_text) {
  if (table.columns.size() < 3) throw Error("it has fewer than three columns");
  for (size_t i = 0; const char* axis : {"x", "y", "z"}) table.columns[i++].name = axis;
  if (table.columns.size() == 3) return;

  const std::vector<ColumnStats> all_stats = column_stats(table);
  if (is_text && looks_like_index(table, all_stats)) {
    throw Error(
        "it has no header, and its first column looks like the points' numbers, names or times: "
        "name the columns, as in --columns id,x,y,z, or id,y,x,z if the northing comes first");
  }
  name_triple(table, all_stats, look_like_normals, {"nx", "ny", "nz"});
  name_triple(table, all_stats, look_like_colour, {"red", "green", "blue"});
  if (table.columns.size() == 7 && table.columns[4].name == "red" &&
      looks_like_signed_intensity(all_stats[3]))
    table.columns[3].name = "intensity";
}

void rename(Table& table, const std::vector<std::string>& names) {
  if (names.size() > table.columns.size())
    throw Error("--columns names {} columns, and it has {}", names.size(), table.columns.size());
  for (size_t i = 0; i < names.size(); ++i) {
    std::string& name = table.columns[i].name;
    const std::string unit = unit_in_name(name);
    if (names[i] == "_") {
      if (name.empty() || axis_named(name) || is_label_name(name) || table.columns[i].has_numbers)
        name = fmt::format("column{}", i);
    } else {
      name = names[i] + (metres_in(unit) && unit_in_name(names[i]).empty() ? unit : "");
    }
  }
}

}  // namespace

std::string trained_columns_note(const FieldOptions& options) {
  return fmt::format("its columns are taken as {}, as in training",
                     fmt::join(options.trained_columns, ","));
}

void name_pts_columns(Table& table, const FieldOptions& options) {
  if (table.columns.size() == 4) rename(table, {"x", "y", "z", "intensity"});
  if (table.columns.size() != 7) return;
  const std::optional<size_t> colour = start_of_pts_colour(column_stats(table));
  if (colour == 4) rename(table, {"x", "y", "z", "intensity", "red", "green", "blue"});
  if (colour == 3) rename(table, {"x", "y", "z", "red", "green", "blue", "intensity"});
  if (colour || !options.columns.empty() || options.trained_columns.size() == 7) return;
  throw Error(
      "its last four columns do not look like an intensity and a colour: name the columns, as in "
      "--columns x,y,z,red,green,blue,label");
}

void name_columns(Table& table, const FieldOptions& options, bool is_text) {
  const auto is_unnamed = [](const Column& column) { return column.name.empty(); };
  const size_t unnamed =
      std::ranges::find_if_not(table.columns, is_unnamed) - table.columns.begin();
  const bool names_axes = std::ranges::any_of(
      table.columns, [](const Column& column) { return axis_named(column.name) == 2; });
  if (!options.columns.empty()) {
    rename(table, options.columns);
  } else if (unnamed >= 3 && unnamed == options.trained_columns.size()) {
    rename(table, options.trained_columns);
    table.notes.push_back(trained_columns_note(options));
  } else if (unnamed >= 3 && !names_axes) {
    guess_names(table, is_text);
  }

  std::vector<std::string> unused;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    Column& column = table.columns[i];
    if (!column.name.empty()) continue;
    column.name = fmt::format("column{}", i);
    if (column.has_numbers && column.name != options.label_field) unused.push_back(column.name);
  }
  if (unused.empty() || unnamed < 3 || !options.columns.empty()) return;
  table.notes.push_back(fmt::format(
      "nothing says what is in {}{}: name the columns, as in --columns x,y,z,intensity,label",
      fmt::join(std::span(unused).first(std::min<size_t>(4, unused.size())), ", "),
      unused.size() > 4 ? " and more" : ""));
}

}  // namespace pointveil::io
