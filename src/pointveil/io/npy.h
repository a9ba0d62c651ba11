#pragma once

#include <string_view>
#include <vector>

#include "pointveil/core/files.h"
#include "pointveil/io/geometry.h"
#include "pointveil/io/scalar_type.h"

namespace pointveil::io {

/// A view of the bytes of a NumPy file of numbers. Its header is matched, never evaluated.
class NpyArray {
 public:
  /// `bytes` must outlive this. Errors give the cause alone.
  explicit NpyArray(std::string_view bytes);

  const std::vector<int64_t>& shape() const { return shape_; }
  /// All of it, as float64.
  Tensor values() const { return read(0, 0); }

  /// Those of one `row` along the first dimension, which must be there.
  Tensor values_in(int64_t row) const { return read(1, row * strides_[0]); }

  /// How many clouds it holds: 1 for [points, columns], and S for [S, points, columns]. The
  /// first three columns are x, y and z. Any other shape is an error.
  int64_t clouds() const;
  Geometry cloud(int64_t index) const;

 private:
  /// The dimensions from `first` on, starting `offset` elements into the data.
  Tensor read(size_t first, int64_t offset) const;

  ScalarType type_;
  std::vector<int64_t> shape_;
  std::vector<int64_t> strides_;  ///< in elements
  std::string_view data_;
};

/// The bytes of a NumPy file that come before the values of float32 [rows, columns].
std::string npy_header(int64_t rows, int64_t columns);

}  // namespace pointveil::io
