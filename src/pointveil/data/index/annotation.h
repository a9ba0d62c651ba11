#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "pointveil/core/files.h"
#include "pointveil/io/boxes/camera.h"

namespace pointveil::data {

/// A rigid transform from a file's coordinates to those of its boxes: a rotation by `yaw` radians
/// about z, then a translation by `shift`.
struct Alignment {
  double yaw = 0;
  Vec3 shift{};

  Vec3 apply(const Vec3& point) const {
    const Vec3 rotated = rotated_about_z(point, yaw);
    return {rotated[0] + shift[0], rotated[1] + shift[1], rotated[2] + shift[2]};
  }
  Box undo(const Box& box) const {
    const auto& [x, y, z] = box.centre;
    return {rotated_about_z({x - shift[0], y - shift[1], z - shift[2]}, -yaw), box.size,
            wrapped_angle(box.yaw - yaw)};
  }
};

/// The ground truth and the calibration that accompany a scan in a detection data set.
struct Annotation {
  std::optional<std::vector<Object>> objects;  ///< absent if the scan is unlabelled
  std::optional<io::Camera> camera;            ///< only its field of view is labelled
  std::optional<Alignment> alignment;
};

/// Says where a scan's annotation is and how to read it, without reading it yet.
struct AnnotationSource {
  /// Reads the annotation, with its objects only if `with_objects`. Errors name the file at fault.
  /// The function is null if the scan has no annotation.
  std::function<Annotation(bool with_objects)> read;
  std::vector<Path> files;  ///< the files that `read` opens; some may not exist
  bool has_objects = false;
  bool has_instances = false;  ///< each point's label is the index of its object
  bool is_sweep = false;       ///< a lidar sweep: quick to read again, and too many to cache

  /// Makes a source that has objects, but no camera or alignment.
  static AnnotationSource of(std::vector<Path> files, std::function<std::vector<Object>()> objects,
                             bool has_objects = true) {
    const auto annotate = [objects = std::move(objects)](bool with_objects) {
      return with_objects ? Annotation{objects()} : Annotation();
    };
    return {annotate, std::move(files), has_objects};
  }
};

}  // namespace pointveil::data
