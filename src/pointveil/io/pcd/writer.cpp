#include <bit>

#include "pointveil/io/pcd/rows.h"
#include "pointveil/io/writers.h"

namespace pointveil::io {
namespace {

/// Packs 8-bit colour into one "rgb" field, as PCL expects. Other colour is left unchanged.
Table with_packed_colour(const Table& table) {
  const auto [red, green, blue] = ColumnMap::of(table, {.ignore_labels = true}).colour;
  if (!red || !green || !blue || table.has("rgb")) return table;
  const std::array channels{*blue, *green, *red};
  bool are_bytes = true;
  table.for_each([&](const Row& row) {
    for (const size_t channel : channels) {
      const double value = row.values[channel];
      are_bytes = are_bytes && value >= 0 && value <= 255 && value == std::floor(value);
    }
  });
  if (!are_bytes) return table;

  std::vector<size_t> kept;
  for (size_t i = 0; i <= table.columns.size(); ++i) {
    if (std::ranges::count(channels, i) == 0) kept.push_back(i);
  }
  std::rotate(kept.begin() + 3, kept.end() - 1, kept.end());
  const auto pack = [channels](int64_t /*number*/, const Row& row) {
    uint32_t bits = 0;
    for (size_t i = 0; i < 3; ++i) bits |= static_cast<uint32_t>(row.values[channels[i]]) << 8 * i;
    return std::bit_cast<float>(bits);
  };
  return table.with({"rgb", at::kFloat}, pack).select(kept);
}

}  // namespace

void write_pcd(const Table& table, const Path& out, const WriteOptions& options) {
  const Table packed = with_packed_colour(table);
  std::vector<PcdRows::Field> fields;
  for (const Column& column : packed.columns) fields.push_back({column.name, {column.type}});
  BufferedFile file(out);
  file.write(pcd_header(fields, table.rows, table.stamp));
  write_records(packed, file);
  file.commit(options.before_commit);
}

}  // namespace pointveil::io
