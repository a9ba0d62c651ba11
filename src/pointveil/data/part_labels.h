#pragma once

#include "pointveil/data/shapes.h"
#include "pointveil/io/npy.h"

// Parts are int64 codes, with -1 for a negative value or NaN.

namespace pointveil::data {

/// From the field of a file that holds them; undefined if there is none. Errors give the cause
/// alone.
Tensor parts_among(const NamedTensors& fields, const PartReading& reading);

/// An array with a part for each point of an array of shapes.
class PartArray {
 public:
  PartArray(const Path& path, const io::NpyArray& shapes);

  /// Of the points of `shape`, which is row `row` of the shapes.
  Tensor of(int64_t row, const io::Geometry& shape) const;

 private:
  MappedFile file_;
  io::NpyArray array_;
  bool has_rows_;
};

}  // namespace pointveil::data
