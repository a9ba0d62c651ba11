#pragma once

#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "pointveil/io/scalar_type.h"

namespace pointveil::io {

/// A view of numbers as NumPy, HDF5 or PyTorch stores them.
struct Array {
  ScalarType type;
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;  ///< in bytes
  std::string_view data;
  std::shared_ptr<const void> owner;  ///< of `data`, unless the caller keeps that alive

  /// An error if `data` is too short.
  static Array dense(ScalarType type, std::vector<int64_t> shape, std::string_view data,
                     bool first_is_fastest = false);
  static Array strided(ScalarType type, std::vector<int64_t> shape, std::vector<int64_t> strides,
                       std::string_view data);

  /// The type that NumPy spells as "<f4". An error unless it is one of numbers.
  static ScalarType type_named(std::string_view name);

  int64_t size() const;

  /// Without its first dimension.
  Array row(int64_t index) const;

  /// Of one or two dimensions, within which the place must be.
  double at(int64_t row, int64_t column = 0) const {
    return type.read(&data[row * strides[0] + (column == 0 ? 0 : column * strides[1])]);
  }

  /// All of it, as float64.
  Tensor values() const;
};

/// The arrays of a file, by their names. That of a file with only one has none.
using Arrays = std::map<std::string, Array>;

}  // namespace pointveil::io
