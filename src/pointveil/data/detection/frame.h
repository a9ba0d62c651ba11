#pragma once

#include "pointveil/data/scenes/scan.h"

namespace pointveil::data {

/// A scan with its ground-truth boxes. Where its benchmark says so, the points are aligned with the
/// boxes and cut to the camera's field of view. Lengths are in metres.
struct Frame {
  Scan scan;  ///< Its points may not be loaded.
  Annotation annotation;
  bool has_instances = false;  ///< Whether each point's code is the index of its object.
  std::function<Scan()> read_again;
  Area part = Area::everywhere();  ///< Points outside it are ignored.

  const std::vector<Object>& objects() const { return annotation.objects.value(); }

  /// Returns this frame with its points, which the functions below need. Errors name the file.
  Frame loaded() const;

  void for_each(const Area& area, const std::function<void(const io::ScanPoint&)>& visit) const;

  /// Returns nothing if the frame has no point.
  std::optional<Bounds> bounds() const;

  /// Fills in each object's number of points, unless it is already known.
  void count_points();

  /// Returns the points in `area` that pass `filter`, relative to `origin`, as `FrameInput` takes
  /// them. If there are many times `max_points`, they are subsampled as they are read.
  PointCloud cloud(const Area& area, const Vec3& origin, int64_t max_points,
                   const std::function<bool(const Vec3&)>& filter = {}) const;

  /// Converts a box to the coordinates, axes and unit of the file.
  Box in_file(const Box& box) const;

  /// Returns a hash of the points and the objects.
  uint64_t content_hash() const;
};

/// Returns the smallest area that contains the box in bird's-eye view (BEV).
Area bev_area(const Box& box);

}  // namespace pointveil::data
