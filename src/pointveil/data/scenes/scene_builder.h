#pragma once

#include <vector>

#include "pointveil/data/scenes/scan.h"
#include "pointveil/transforms/scene.h"

namespace pointveil::data {

/// Collects points of scans into a cloud with the field "attributes", as `SceneInput` takes it.
class SceneBuilder {
 public:
  /// `near` is a place close to the points, so that float32 offsets from it are precise.
  explicit SceneBuilder(const Vec3& near) : near_(near) {}

  int64_t size() const { return std::ssize(xyz_) / 3; }

  void add(const Scan& scan, const io::ScanPoint& point) {
    for (size_t axis = 0; axis < 3; ++axis) {
      xyz_.push_back(static_cast<float>(point.xyz[axis] - near_[axis]));
    }
    attributes_.resize(attributes_.size() + transforms::kAttributes);
    scan.describe(point, &*(attributes_.end() - transforms::kAttributes));
  }

  /// The cloud's coordinates count from `anchor`.
  PointCloud finish(const Vec3& anchor) const {
    return {{near_[0] - anchor[0], near_[1] - anchor[1], near_[2] - anchor[2]},
            at::tensor(xyz_).view({-1, 3}),
            {{"attributes", at::tensor(attributes_).view({-1, transforms::kAttributes})}}};
  }

 private:
  Vec3 near_;
  std::vector<float> xyz_, attributes_;
};

}  // namespace pointveil::data
