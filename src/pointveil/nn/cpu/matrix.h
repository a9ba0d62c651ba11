#pragma once

#include <algorithm>
#include <cstdint>

namespace pointveil::nn::cpu {

/// A strided view of floats.
struct Matrix {
  float* data;
  int64_t rows;
  int64_t columns;
  int64_t row_stride;
  int64_t column_stride = 1;

  float* row(int64_t r) const { return data + r * row_stride; }
  Matrix transposed() const { return {data, columns, rows, column_stride, row_stride}; }

  /// Returns the block that starts at this row and column, clipped to the matrix.
  Matrix part(int64_t first_row, int64_t max_rows, int64_t first_column,
              int64_t max_columns) const {
    return {row(first_row) + first_column * column_stride, std::min(max_rows, rows - first_row),
            std::min(max_columns, columns - first_column), row_stride, column_stride};
  }
};

/// One attention head of one sample. Each view has a column stride of 1.
struct HeadView {
  Matrix queries, keys, values;
};

}  // namespace pointveil::nn::cpu
