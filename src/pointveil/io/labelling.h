#pragma once

#include "pointveil/core/files.h"
#include "pointveil/io/column_map.h"

namespace pointveil::io {

inline constexpr int32_t kNoCode = -1;

/// Converts a label to a class code. Returns `kNoCode` if it is negative or NaN, and throws if it
/// is not an integer.
int32_t as_code(double value);

/// A view of a model's predictions for all points of a file, in the file's order.
struct PointLabels {
  std::span<const int32_t> codes;     ///< `kNoCode` leaves a point's label unchanged.
  std::span<const float> confidence;  ///< The predicted code's probability, or 0 if there is none.
  std::string stamp;                  ///< 16 characters that identify the output: see stamp.h.
  std::string field = "label";        ///< The name of the label field, if the input has none.
  int64_t colour_bits = 0;            ///< The input's colour depth: 8, 16, or 0 to infer it.

  /// Throws if the file has more points than there are predictions.
  int32_t code_at(size_t point) const;

  /// Returns the three columns that a labelled copy of `table` gains. The first is the confidence
  /// (float32). The second holds the old codes of the column `label`, or the new codes if there is
  /// no such column (int32). The third holds the predicted codes (int32), from which a user's later
  /// corrections are detected.
  std::array<Column, 3> added_columns(const Table& table, std::optional<size_t> label) const;

  /// Returns one point's values in those columns. `old` is its old code, if the file has labels.
  std::array<double, 3> added_values(size_t point, std::optional<int32_t> old) const;
};

/// Whether the format of `path` has a writer.
bool is_writable(const Path& path);

/// Throws if the format of `out` has no writer, or cannot hold all of `codes`, which is not empty.
void check_convertible(const Path& out, std::span<const int64_t> codes);

/// Writes `table` in the format of `out`, with the new codes in its label column and with the added
/// columns. NPY gets only the first two of those, because it cannot name columns. `triangles` is
/// int64 [F, 3] or undefined. Returns a warning for each thing that the format could not hold.
std::vector<std::string> write_labelled(const Table& table, const ColumnMap& column_map,
                                        const PointLabels& labelling, const Path& out,
                                        const Tensor& triangles = {});

}  // namespace pointveil::io
