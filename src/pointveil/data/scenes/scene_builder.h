#pragma once

#include <vector>

#include "pointveil/data/scenes/scan.h"

namespace pointveil::data {

/// Collects points into a cloud with the field "attributes", as `SceneInput` takes it. Their scans
/// must have been read with the same channels.
class SceneBuilder {
 public:
  /// `origin` is close to the points, so that float32 offsets from it are precise.
  explicit SceneBuilder(const Vec3& origin) : origin_(origin) {}

  int64_t size() const { return std::ssize(xyz_) / 3; }

  void add(const Scan& scan, const io::ScanPoint& point) {
    for (size_t axis = 0; axis < 3; ++axis) {
      xyz_.push_back(static_cast<float>(point.xyz[axis] - origin_[axis]));
    }
    width_ = scan.attribute_count();
    attributes_.resize(attributes_.size() + width_);
    scan.write_attributes(point, &*(attributes_.end() - width_));
  }

  /// Returns the cloud. Its `origin` is relative to `anchor`.
  PointCloud finish(const Vec3& anchor) const {
    return {{origin_[0] - anchor[0], origin_[1] - anchor[1], origin_[2] - anchor[2]},
            at::tensor(xyz_).view({-1, 3}),
            {{"attributes", at::tensor(attributes_).view({-1, width_})}}};
  }

 private:
  Vec3 origin_;
  int64_t width_ = transforms::kAttributes;
  std::vector<float> xyz_, attributes_;
};

}  // namespace pointveil::data
