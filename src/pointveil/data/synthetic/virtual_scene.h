#pragma once

#include "pointveil/data/index/file_record.h"
#include "pointveil/data/objects/surface.h"
#include "pointveil/data/scenes/scan.h"

namespace pointveil::data {

/// The meshes of a synthetic scene, with ray casting to simulate a scanner.
class VirtualScene {
 public:
  /// A mesh at its place in the scene.
  struct Prop {
    io::Geometry mesh;  ///< in its local coordinates
    Alignment pose;     ///< from those to the scene's
    int32_t code;       ///< its class
    Box box;            ///< its bounding box in the scene

    // `add` computes these for ray casting, in the scene's coordinates.
    Bounds bounds;
    std::vector<Triangle> triangles;
  };

  static Prop place(io::Geometry mesh, const Vec3& foot, double yaw, int32_t code);

  /// Returns whether the prop's footprint is at least `gap` metres from that of every obstacle.
  bool has_room_for(const Prop& prop, double gap) const;

  /// With `is_object`, the prop's box joins the ground truth in `objects`.
  void add(Prop prop, bool is_obstacle, bool is_object = false);

  const std::vector<Prop>& props() const { return props_; }
  const std::vector<Object>& objects() const { return objects_; }

  struct Hit {
    double distance;  ///< in multiples of the direction's length
    size_t prop;
  };

  /// Returns the ray's first hit, if that is nearer than `max_distance`.
  std::optional<Hit> cast(const Vec3& from, const Vec3& direction, double max_distance) const;

 private:
  std::vector<Prop> props_;
  std::vector<Box> obstacles_;
  std::vector<Object> objects_;
};

/// Returns the `count` scans of a synthetic set's split. Each has its own random stream, from which
/// `build` makes the scene and `scan` then makes a row-major table of `columns`.
std::vector<ScanSource> generated_scans(std::string_view set, Split split, int64_t count,
                                        std::vector<io::Column> columns,
                                        VirtualScene (*build)(Random&),
                                        std::vector<double> (*scan)(const VirtualScene&, Random&));

}  // namespace pointveil::data
