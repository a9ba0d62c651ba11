#include "pointveil/io/colour.h"

#include <cmath>

namespace pointveil::io {
namespace {

using Channels = std::array<size_t, 3>;

std::optional<Channels> colour_channels(const Table& table) {
  const auto [red, green, blue] = ColumnMap::of(table, {.ignore_labels = true}).colour;
  return red && green && blue ? std::optional(Channels{*red, *green, *blue}) : std::nullopt;
}

struct ColourStatistics {
  double min = 0, max = 0;
  int64_t missing = 0;         ///< The number of points with a NaN channel.
  bool uses_low_byte = false;  ///< False for 8-bit values multiplied by 256 or 257.

  ColourStatistics(const Table& table, const Channels& channels) {
    table.for_each([&](const Row& row) {
      bool is_missing = false;
      for (const size_t channel : channels) {
        const double value = row.values[channel];
        is_missing = is_missing || std::isnan(value);
        min = std::fmin(min, value);
        max = std::fmax(max, value);
        uses_low_byte = uses_low_byte || (std::fmod(value, 256) > 0 && std::fmod(value, 257) > 0);
      }
      missing += is_missing ? 1 : 0;
    });
  }
};

}  // namespace

Table with_byte_colour(const Table& table, int64_t bits, std::vector<std::string>& warnings) {
  const std::optional<Channels> channels = colour_channels(table);
  if (!channels) return table;
  const ColourStatistics colour(table, *channels);
  if (colour.min < 0 || colour.max > 65535) return table;
  if (colour.missing == table.rows && table.rows > 0) {
    std::vector<size_t> other_columns;
    for (size_t i = 0; i < table.columns.size(); ++i) {
      if (std::ranges::count(*channels, i) == 0) other_columns.push_back(i);
    }
    return table.select(other_columns);
  }

  const bool is_16_bit = bits > 0 ? bits == 16 : colour.max > 255;
  const bool is_fraction = colour.max <= 1 && std::ranges::any_of(*channels, [&](size_t channel) {
                             return c10::isFloatingType(table.columns[channel].type);
                           });
  if (is_16_bit && colour.uses_low_byte)
    warnings.emplace_back("it holds 8 of the 16 bits of the colour");
  if (colour.missing > 0)
    warnings.push_back(
        fmt::format("it has black for the {} points without colour", colour.missing));
  const auto as_byte = [is_16_bit, is_fraction](double value) {
    if (std::isnan(value)) return 0.0;
    if (is_fraction) return std::round(value * 255);
    return is_16_bit ? std::floor(value / 256) : std::min(std::round(value), 255.0);
  };

  Table result = table;
  for (const size_t channel : *channels) result.columns[channel].type = at::kByte;
  result.for_each = [indices = *channels, as_byte,
                     read = table.for_each](const Table::Visitor& visit) {
    std::vector<double> values;
    read([&](const Row& row) {
      values.assign(row.values.begin(), row.values.end());
      for (const size_t channel : indices) values[channel] = as_byte(values[channel]);
      visit({values});
    });
  };
  return result;
}

Table with_splat_colour(Table table) {
  // A splat's colour is 0.5 plus its spherical harmonics. This is the basis function of degree 0.
  constexpr double kConstantHarmonic = 0.28209479177387814;  // 1 / (2 sqrt(pi))
  if (!table.has("f_dc_0") || !table.has("f_dc_1") || !table.has("f_dc_2") ||
      colour_channels(table))
    return table;
  for (int channel = 0; const char* name : {"red", "green", "blue"}) {
    const size_t index = find_column(table, fmt::format("f_dc_{}", channel++)).value();
    table = table.with({name, at::kByte}, [index](int64_t /*number*/, const Row& row) {
      return std::round(255 * std::clamp(0.5 + kConstantHarmonic * row.values[index], 0.0, 1.0));
    });
  }
  return table;
}

}  // namespace pointveil::io
