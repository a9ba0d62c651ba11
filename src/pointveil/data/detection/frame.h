#pragma once

#include "pointveil/data/scenes/scan.h"

namespace pointveil::data {

/// A scan as detection takes it: aligned and cut to the camera's view where its benchmark says so,
/// and with its objects. Lengths are metres.
struct Frame {
  Scan scan;  ///< its points may not be kept
  Annotation annotation;
  bool has_owners = false;
  std::function<Scan()> read_again;
  Area part = Area::everywhere();  ///< all else is treated as if it were not there

  const std::vector<Object>& objects() const { return annotation.objects.value(); }

  /// This with its points, which the functions below need. Errors name the file.
  Frame loaded() const;

  void for_each(const Area& area, const std::function<void(const io::ScanPoint&)>& visit) const;

  /// Nothing if it has no point.
  std::optional<Bounds> bounds() const;

  /// Gives each object the number of its points, unless that is known.
  void count_points();

  /// The points of `area` for which `wanted` holds, as `FrameInput` takes them, from `origin`. If
  /// they are far more than `most`, they are thinned as they are read.
  PointCloud cloud(const Area& area, const Vec3& origin, int64_t most,
                   const std::function<bool(const Vec3&)>& wanted = {}) const;

  /// A box in the coordinates, axes and unit of the file.
  Box in_file(const Box& box) const;

  /// Of its points and its objects.
  uint64_t content_hash() const;
};

/// The least area that holds a box's plan.
Area area_under(const Box& box);

}  // namespace pointveil::data
