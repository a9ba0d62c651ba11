#pragma once

#include <functional>

#include "pointveil/data/index/file_record.h"
#include "pointveil/data/up_axis.h"
#include "pointveil/io/geometry.h"

namespace pointveil::data {

/// An open file of one shape or of many. Errors give the cause alone.
struct ShapeFile {
  /// A shape as the file has it.
  struct Whole {
    io::Geometry geometry;
    Tensor parts;  ///< int64 [the cloud's points], -1 for none; undefined unless it has them

    /// At most `kMaxShapePoints`, with z up. A mesh's samples take the part of their nearest
    /// corner.
    PointCloud sampled(UpAxis up) const;
  };

  int64_t count = 1;
  bool is_stack = false;  ///< an array of shapes, whose rows have numbers
  std::function<Whole(int64_t row)> shape;
  std::vector<double> labels;  ///< the class codes that the file itself has
  std::vector<std::string> fields;

  /// With parts, they are the field of `choice`'s labels, or else one such as "part" or "label".
  static ShapeFile open(const FileRecord& entry, const io::FieldOptions& choice, bool with_parts);
};

UpAxis up_axis_of(const FileRecord& entry, const ReadOptions& reading);

}  // namespace pointveil::data
