#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "pointveil/core/monitor.h"
#include "pointveil/core/point_cloud.h"
#include "pointveil/data/class_names.h"
#include "pointveil/data/listing.h"

namespace pointveil::data {

/// One object: a file, or a row of an array.
struct Shape {
  std::string name;                    ///< "chairs/a.off", or "train_points.npy[7]"
  std::string label;                   ///< its class's name; empty if it has none
  uint64_t hash = 0;                   ///< of its points
  std::function<PointCloud()> points;  ///< at most `kMostShapePoints`; safe on any thread
  double radius = 0;                   ///< its size, in its own unit
  bool has_parts = false;  ///< its points then have the field "part": int64 codes, or -1
  Path path;
  std::optional<int64_t> row;  ///< in an array of shapes

  /// One that is held in memory.
  static Shape of(std::string name, const PointCloud& cloud);
};

/// Whether to read each point's part, and from which field of a PLY file.
struct PartReading {
  bool wanted = false;
  std::string field;  ///< empty for `usual_field` if the file has that, or else "part" or "label"
  std::string usual_field;
};

/// Reads the shapes of `entries` in order, without their labels. A mesh is sampled by area. A
/// shape's points depend on its content alone, not on its name or its place among the others.
///
/// If any cannot be read, the error names each such file with its cause.
std::vector<Shape> read_shapes(std::span<const Entry> entries, Monitor& monitor);

/// Like `read_shapes`, with labels: an array's come from the file beside it, a file's from its
/// folder. Negative codes mean no label.
std::vector<Shape> read_labelled_shapes(std::span<const Entry> entries, const ClassNames& names,
                                        Monitor& monitor, const PartReading& parts = {});

}  // namespace pointveil::data
