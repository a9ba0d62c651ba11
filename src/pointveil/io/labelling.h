#pragma once

#include "pointveil/core/files.h"
#include "pointveil/io/column_map.h"

namespace pointveil::io {

inline constexpr int32_t kNoCode = -1;

/// A label as a class code: `kNoCode` if it is negative or NaN, and an error if it is not whole.
int32_t as_code(double value);

/// A model's answer for every point of a file, in order.
struct PointLabels {
  std::vector<int32_t> codes;     ///< `kNoCode` where a point keeps its own
  std::vector<float> confidence;  ///< the probability of the new code; 0 where there is none
  std::string stamp;              ///< 16 letters, by which a later job knows this output
  std::string field = "label";    ///< the name of the new codes, in a file that had none
  int64_t colour_bits = 0;        ///< of the input: 8 or 16, or 0 to tell from its brightest value

  /// The fields that a copy of `table` gains: the confidence (float32); the codes that its column
  /// `label` had or, if there is none, the new ones (int32); and the model's own codes (int32), by
  /// which later corrections are known.
  std::array<Column, 3> added_columns(const Table& table, std::optional<size_t> label) const;

  /// Their values for a point that has the code `old`, if the file has codes.
  std::array<double, 3> added_values(size_t point, std::optional<int32_t> old) const;
};

/// Whether `write_labelled` knows the extension.
bool is_writable(const Path& path);

/// Refuses an `out` of an unknown format, and `codes` that its format cannot hold.
void check_convertible(const Path& out, std::span<const int64_t> codes);

/// Writes `table` in the format that `out` ends in, with new codes in the column of its labels, and
/// with the added columns. NPY has only the first two of those, as it cannot name them.
/// `triangles` go into a PLY file. Returns what the format could not hold, as sentences.
std::vector<std::string> write_labelled(const Table& table, const ColumnMap& column_map,
                                        const PointLabels& labelling, const Path& out,
                                        const Tensor& triangles = {});

}  // namespace pointveil::io
