#pragma once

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
};

/// One head of one sample. Each view's columns are adjacent.
struct Head {
  Matrix queries, keys, values;
};

}  // namespace pointveil::nn::cpu
