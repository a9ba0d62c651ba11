#pragma once

#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "pointveil/io/scalar_type.h"

namespace pointveil::io {

/// A strided view of an n-dimensional numeric array, as NumPy, HDF5 or PyTorch stores it.
struct Array {
  ScalarType type;
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;  ///< They are in bytes.
  std::string_view data;
  std::shared_ptr<const void> owner;  ///< It keeps `data` alive, unless the caller does.

  /// These throw if `data` is too short for the shape.
  static Array dense(ScalarType type, std::vector<int64_t> shape, std::string_view data,
                     bool column_major = false);
  static Array strided(ScalarType type, std::vector<int64_t> shape, std::vector<int64_t> strides,
                       std::string_view data);

  /// Parses a NumPy type string such as "<f4", and throws unless it is numeric.
  static ScalarType type_named(std::string_view name);

  int64_t size() const;

  /// Returns the view at `index` along the first dimension.
  Array row(int64_t index) const;

  /// Returns an element of a 1-D or 2-D array. The indices are not checked.
  double at(int64_t row, int64_t column = 0) const {
    return type.read(&data[row * strides[0] + (column == 0 ? 0 : column * strides[1])]);
  }

  /// Copies the array into a float64 tensor of the same shape.
  Tensor values() const;
};

/// The arrays of a file, by name. The array of a plain NPY file has the empty name.
using Arrays = std::map<std::string, Array>;

}  // namespace pointveil::io
