#include "pointveil/io/column_names.h"

#include <cmath>

#include "pointveil/core/text.h"

namespace pointveil::io {
namespace {

/// What the values of a column are like. NaN says nothing.
struct Profile {
  double least = INFINITY, most = -INFINITY;
  bool whole = true;
  bool rising = true;
  bool begins_direction = true;  ///< with the next two, it is of length 1 or 0
  bool sorted = true;            ///< it never falls
  int64_t rises = 0;
  double least_rise = INFINITY, most_rise = 0;

  double extent() const { return most - least; }
  double magnitude() const { return std::max(-least, most); }
  bool is_whole_up_to(double limit) const { return whole && least >= 0 && most <= limit; }
};

std::vector<Profile> profiles_of(const Table& table) {
  std::vector<Profile> profiles(table.columns.size());
  table.for_each([&](const Row& row) {
    for (size_t i = 0; i < profiles.size(); ++i) {
      const double value = row.values[i];
      if (std::isnan(value)) continue;
      Profile& profile = profiles[i];
      profile.rising = profile.rising && value > profile.most;
      profile.sorted = profile.sorted && value >= profile.most;
      if (profile.sorted && value > profile.most && std::isfinite(profile.most)) {
        ++profile.rises;
        profile.least_rise = std::min(profile.least_rise, value - profile.most);
        profile.most_rise = std::max(profile.most_rise, value - profile.most);
      }
      profile.whole = profile.whole && value == std::floor(value);
      profile.least = std::min(profile.least, value);
      profile.most = std::max(profile.most, value);
      if (!profile.begins_direction || i + 2 >= profiles.size()) continue;
      const double length = std::hypot(value, row.values[i + 1], row.values[i + 2]);
      profile.begins_direction = !(length > 0.01 && std::abs(length - 1) > 0.01);
    }
  });
  return profiles;
}

bool look_like_normals(std::span<const Profile> three) {
  return three[0].begins_direction &&
         std::ranges::any_of(three, [](const Profile& p) { return p.least < 0 || !p.whole; });
}

/// Channels have one range, as an intensity, a return and a class do not.
bool look_like_colour(std::span<const Profile> three) {
  const auto [dimmest, brightest] = std::ranges::minmax(three, {}, &Profile::most);
  const auto is_channel = [&](const Profile& p) {
    return p.least >= 0 && (brightest.most <= 1 ? !p.whole : p.whole && p.most > 63);
  };
  return std::ranges::all_of(three, is_channel) && brightest.most <= 65535 &&
         4 * dimmest.most >= brightest.most;
}

/// Names three columns side by side, if they are the only such three.
void name_run(Table& table, std::span<const Profile> profiles,
              bool (*look_like)(std::span<const Profile>), std::array<const char*, 3> names) {
  std::vector<size_t> starts;
  for (size_t start = 3; start + 3 <= profiles.size(); ++start) {
    const auto three = std::span(table.columns).subspan(start, 3);
    const auto is_free = [](const Column& c) { return c.name.empty() && !c.is_text(); };
    const auto varies = [](const Profile& p) { return p.least < p.most; };  // unlike an alpha
    if (std::ranges::all_of(three, is_free) && look_like(profiles.subspan(start, 3)) &&
        (start == 3 || std::ranges::all_of(profiles.subspan(start, 3), varies))) {
      starts.push_back(start);
    }
  }
  if (starts.size() != 1) return;
  for (size_t i = 0; i < 3; ++i) table.columns[starts[0] + i].name = names.at(i);
}

/// Times with fractions, as against the x of a cloud, which may be sorted too.
bool looks_like_time(const std::vector<Profile>& profiles, int64_t rows) {
  constexpr int64_t kMinRises = 8;
  const Profile& first = profiles[0];
  const Profile& fourth = profiles[3];
  if (first.whole) return false;
  const auto [narrow, wide] = std::minmax({profiles[1].extent(), profiles[2].extent()});
  const bool is_out_of_scale = 10 * first.extent() < narrow || first.extent() > 10 * wide;
  const bool is_far_larger =
      first.least > 1e4 &&
      first.least > 50 * std::max(profiles[1].magnitude(), profiles[2].magnitude());
  if (is_far_larger && (is_out_of_scale || first.least > 1e8)) return true;
  if (!first.sorted || first.rises < kMinRises) return false;

  const bool is_steady = first.rising && first.most_rise < 1.1 * first.least_rise;
  const bool is_grid = 8 * first.rises < rows && !is_out_of_scale;
  const bool fourth_could_be_z = !fourth.whole && fourth.magnitude() > 1.01;
  return first.least > 1e8 ? first.least > 2 * profiles[1].magnitude()
                           : is_steady || (!is_grid && fourth_could_be_z) ||
                                 (is_out_of_scale && fourth.whole == profiles[2].whole);
}

/// Points' names or numbers, the rows of a grid, or times.
bool looks_like_index(const Table& table, const std::vector<Profile>& profiles) {
  const Profile& first = profiles[0];
  if (!table.columns[0].has_numbers) return true;
  if (table.rows <= 2 || profiles[1].rising) return false;
  return (first.whole && (first.rising || (!profiles[2].whole && !profiles[3].whole))) ||
         (first.rising && first.least > 1e9) || looks_like_time(profiles, table.rows);
}

/// Leica's scanners give 12 bits with a sign, as no label has.
bool looks_like_signed_intensity(const Profile& profile) {
  return profile.whole && profile.least < -255 && profile.magnitude() <= 2048;
}

/// Where the colour begins among seven columns of PTS; nothing if the values leave doubt.
std::optional<size_t> start_of_pts_colour(const std::vector<Profile>& profiles) {
  const auto three = [&](size_t start) { return std::span(profiles).subspan(start, 3); };
  const auto are_whole_up_to = [&](size_t start, double limit) {
    return std::ranges::all_of(three(start),
                               [&](const Profile& p) { return p.is_whole_up_to(limit); });
  };
  const auto could_be_colour = [&](size_t start) {
    return are_whole_up_to(start, 65535) || std::ranges::all_of(three(start), [](const Profile& p) {
             return p.least >= 0 && p.most <= 1;
           });
  };
  if (are_whole_up_to(3, 255) && !are_whole_up_to(4, 255) && profiles[5].most > 1) return 3;
  if (!could_be_colour(4)) return could_be_colour(3) ? std::optional<size_t>(3) : std::nullopt;
  // A last column that is far darker than the three before it may be a label.
  const bool is_last_dark = look_like_colour(three(3)) && 4 * profiles[6].most < profiles[5].most;
  return is_last_dark ? std::nullopt : std::optional<size_t>(4);
}

void guess_names(Table& table, bool is_text) {
  if (table.columns.size() < 3) throw Error("it has fewer than three columns");
  for (size_t i = 0; const char* axis : {"x", "y", "z"}) table.columns[i++].name = axis;
  if (table.columns.size() == 3) return;

  const std::vector<Profile> profiles = profiles_of(table);
  if (is_text && looks_like_index(table, profiles)) {
    throw Error(
        "it has no header, and its first column looks like the points' numbers, names or times: "
        "name the columns, as in --columns id,x,y,z, or id,y,x,z if the northing comes first");
  }
  name_run(table, profiles, look_like_normals, {"nx", "ny", "nz"});
  name_run(table, profiles, look_like_colour, {"red", "green", "blue"});
  if (table.columns.size() == 7 && table.columns[4].name == "red" &&
      looks_like_signed_intensity(profiles[3]))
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

std::string note_of_usual_columns(const FieldOptions& choice) {
  return fmt::format("its columns are taken as {}, as in training",
                     fmt::join(choice.usual_columns, ","));
}

void name_pts_columns(Table& table, const FieldOptions& choice) {
  if (table.columns.size() == 4) rename(table, {"x", "y", "z", "intensity"});
  if (table.columns.size() != 7) return;
  const std::optional<size_t> colour = start_of_pts_colour(profiles_of(table));
  if (colour == 4) rename(table, {"x", "y", "z", "intensity", "red", "green", "blue"});
  if (colour == 3) rename(table, {"x", "y", "z", "red", "green", "blue", "intensity"});
  if (colour || !choice.columns.empty() || choice.usual_columns.size() == 7) return;
  throw Error(
      "its last four columns do not look like an intensity and a colour: name the columns, as in "
      "--columns x,y,z,red,green,blue,label");
}

void name_columns(Table& table, const FieldOptions& choice, bool is_text) {
  const auto is_unnamed = [](const Column& column) { return column.name.empty(); };
  const size_t unnamed =
      std::ranges::find_if_not(table.columns, is_unnamed) - table.columns.begin();
  const bool names_axes = std::ranges::any_of(
      table.columns, [](const Column& column) { return axis_named(column.name) == 2; });
  if (!choice.columns.empty()) {
    rename(table, choice.columns);
  } else if (unnamed >= 3 && unnamed == choice.usual_columns.size()) {
    rename(table, choice.usual_columns);
    table.notes.push_back(note_of_usual_columns(choice));
  } else if (unnamed >= 3 && !names_axes) {
    guess_names(table, is_text);
  }

  std::vector<std::string> unused;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    Column& column = table.columns[i];
    if (!column.name.empty()) continue;
    column.name = fmt::format("column{}", i);
    if (column.has_numbers && column.name != choice.label_field) unused.push_back(column.name);
  }
  if (unused.empty() || unnamed < 3 || !choice.columns.empty()) return;
  table.notes.push_back(fmt::format(
      "nothing says what is in {}{}: name the columns, as in --columns x,y,z,intensity,label",
      fmt::join(std::span(unused).first(std::min<size_t>(4, unused.size())), ", "),
      unused.size() > 4 ? " and more" : ""));
}

}  // namespace pointveil::io
