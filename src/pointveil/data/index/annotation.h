#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "pointveil/core/files.h"
#include "pointveil/io/boxes/camera.h"

namespace pointveil::data {

/// A turn about z and then a shift, from a file's coordinates to those of its boxes.
struct Alignment {
  double yaw = 0;
  Vec3 shift{};

  Vec3 apply(const Vec3& point) const {
    const Vec3 turned = turned_about_z(point, yaw);
    return {turned[0] + shift[0], turned[1] + shift[1], turned[2] + shift[2]};
  }
  Box undo(const Box& box) const {
    const auto& [x, y, z] = box.centre;
    return {turned_about_z({x - shift[0], y - shift[1], z - shift[2]}, -yaw), box.size,
            wrapped_angle(box.yaw - yaw)};
  }
};

/// What comes with a scan for detection.
struct Annotation {
  std::optional<std::vector<Object>> objects;  ///< nothing if nobody labelled it
  std::optional<io::Camera> camera;            ///< only what it sees is labelled
  std::optional<Alignment> alignment;
};

/// An annotation that is not yet read.
struct AnnotationSource {
  /// It has objects only if they are asked for. Errors name their file. Empty if there is none.
  std::function<Annotation(bool with_objects)> read;
  std::vector<Path> files;  ///< that it is read from, beside the scan's own; some may not exist
  bool has_objects = false;
  bool has_owners = false;  ///< the points' labels are rows of the objects
  bool is_sweep = false;    ///< one turn of a lidar: quick to read again, and too many to cache

  /// One that has nothing but objects.
  static AnnotationSource of(std::vector<Path> files, std::function<std::vector<Object>()> objects,
                             bool has_objects = true) {
    const auto annotate = [objects = std::move(objects)](bool with_objects) {
      return with_objects ? Annotation{objects()} : Annotation();
    };
    return {annotate, std::move(files), has_objects};
  }
};

}  // namespace pointveil::data
