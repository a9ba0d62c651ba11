#pragma once

#include <optional>

#include "pointveil/core/random.h"
#include "pointveil/data/index/file_record.h"
#include "pointveil/data/scenes/scan.h"
#include "pointveil/io/geometry.h"

namespace pointveil::data {

/// The things of a generated scene, which rays can be cast at.
class VirtualScene {
 public:
  struct Prop {
    io::Geometry mesh;  ///< around its own origin
    Vec3 foot;          ///< where that origin is
    double yaw;
    int32_t code;
    Box box;

    Vec3 placed(const Vec3& own) const { return Alignment{yaw, foot}.apply(own); }
  };

  static Prop place(io::Geometry mesh, const Vec3& foot, double yaw, int32_t code);

  /// Whether its plan is at least `gap` from that of every prop that was added with `takes_room`.
  bool has_room_for(const Prop& prop, double gap) const;

  /// With `is_object`, its box is among the objects.
  void add(Prop prop, bool takes_room, bool is_object = false);

  const std::vector<Prop>& props() const { return props_; }
  const std::vector<Object>& objects() const { return objects_; }

  struct Hit {
    double distance;  ///< in lengths of the direction
    size_t prop;
  };

  /// What a ray meets first, if that is nearer than `farthest`.
  std::optional<Hit> cast(const Vec3& from, const Vec3& direction, double farthest) const;

 private:
  /// A prop as rays meet it. A triangle is a corner and two edges.
  struct Target {
    Bounds bounds;
    std::vector<std::array<Vec3, 3>> triangles;
  };

  std::vector<Prop> props_;
  std::vector<Target> targets_;
  std::vector<Box> taken_;
  std::vector<Object> objects_;
};

/// The scans of a generated set's split. Each has a stream of its own, from which `build` makes its
/// stage, and `scan` then a table of `columns`, row after row.
std::vector<ScanSource> generated_scans(std::string_view set, Split split, int64_t count,
                                        std::vector<io::Column> columns,
                                        VirtualScene (*build)(Random&),
                                        std::vector<double> (*scan)(const VirtualScene&, Random&));

}  // namespace pointveil::data
