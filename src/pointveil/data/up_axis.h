#pragma once

#include "pointveil/core/box.h"
#include "pointveil/core/files.h"
#include "pointveil/data/read_options.h"

namespace pointveil::data {

/// The axis of a file that points up. Models work with z up, so other files are rotated as they
/// are read: y up gives (x, -z, y), and x up gives (y, z, x).
struct UpAxis {
  size_t axis = 2;

  /// Returns the first that is set of: `--up`, the axis `known` from the file's CRS or benchmark,
  /// the `--up` of the model's training, and the format's convention.
  static UpAxis of(const Path& path, const ReadOptions& reading, std::optional<size_t> known = {});

  Vec3 to_z_up(const Vec3& point) const;
  /// Rotates points, [N, 3].
  Tensor to_z_up(const Tensor& xyz) const;
  /// In a file, a box's sizes are along the file's axes, and its yaw is about the up axis.
  Box to_z_up(const Box& box) const;
  Box to_file(const Box& box) const;

  /// Returns the file's name for an axis of the rotated points: 'x', 'y' or 'z'.
  char name_in_file(size_t rotated_axis) const;
};

}  // namespace pointveil::data
