#pragma once

#include "pointveil/core/point_cloud.h"

namespace pointveil::data {

/// Tells measured points from those that stand for a missing measurement: coordinates that are not
/// finite, a raster's no-data height such as -9999, and the 0 0 0 that scanners write for a pulse
/// with no return. Only the whole file shows whether its points at 0 0 0 are real, so a reader
/// starts with `origin_is_real` false, and reads again if `missed_origin` says so.
class NoReturns {
 public:
  /// `metres` is the length of the file's unit in metres.
  NoReturns(double metres, bool origin_is_real)
      : has_no_data_heights_(metres > 0.1), origin_is_real_(origin_is_real) {}

  /// Whether `xyz`, in the file's unit, is a real measurement.
  bool is_measured(const Vec3& xyz);

  /// Whether the points at 0 0 0 look real: they are few, and lie near the other points.
  bool missed_origin() const;

 private:
  bool has_no_data_heights_;  ///< It is false in millimetres, where -9999 is a real height.
  bool origin_is_real_;
  int64_t at_origin_ = 0;
  std::optional<Bounds> others_;
};

}  // namespace pointveil::data
