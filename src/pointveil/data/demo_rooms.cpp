#include "pointveil/data/demo_rooms.h"

#include <numbers>

#include "pointveil/data/furniture.h"
#include "pointveil/data/surface.h"

namespace pointveil::data {
namespace {

constexpr double kPointsPerSquareMetre = 150;
constexpr double kNoise = 0.01;  // metres
constexpr double kWallHeight = 2.4;
enum Code : uint8_t { kFloor, kWall, kFirstFurniture };

/// Where a piece stands.
struct Place {
  double x = 0, y = 0, yaw = 0;
  double radius = 0;
};

class Room {
 public:
  Room(Split split, int64_t index) : random_(kDemoRooms, {static_cast<int64_t>(split), index}) {
    const double width = random_.uniform(5, 8);
    const double depth = random_.uniform(5, 8);
    add_sheet({0, 0, 0}, {width, depth, 0}, kFloor);
    for (const double side : {-0.5, 0.5}) {
      add_sheet({side * width, 0, 0}, {0, depth, kWallHeight}, kWall);
      add_sheet({0, side * depth, 0}, {width, 0, kWallHeight}, kWall);
    }
    for (const int64_t pieces = 4 + random_.below(7);
         std::ssize(taken_) < pieces && tries_ < 200;) {
      try_a_piece(width, depth);
    }
  }

  io::Table table() const {
    return {{{"x"}, {"y"}, {"z"}, {"red"}, {"green"}, {"blue"}, {"label"}},
            std::ssize(points_),
            [points = points_](const io::Table::Visitor& visit) {
              for (const io::ScanPoint& p : points) {
                visit({std::array<double, 7>{p.xyz[0], p.xyz[1], p.xyz[2], p.colour[0], p.colour[1],
                                             p.colour[2], static_cast<double>(p.code)}});
              }
            }};
  }

 private:
  /// A box without thickness has each of its faces twice.
  void add_sheet(const Vec3& foot, const Vec3& size, int32_t code) {
    Solids solids;
    solids.box(foot, size);
    add(std::move(solids).finish(), {}, code, kPointsPerSquareMetre / 2);
  }

  void try_a_piece(double width, double depth) {
    ++tries_;
    const int64_t kind = random_.below(std::ssize(all_furniture()));
    Solids solids;
    all_furniture()[kind].build(solids, random_);
    const io::Geometry mesh = std::move(solids).finish();
    const double radius = std::hypot(mesh.bounds.max[0], mesh.bounds.max[1]);
    const Place place{random_.uniform(-1, 1) * (width / 2 - radius),
                      random_.uniform(-1, 1) * (depth / 2 - radius),
                      random_.uniform(0, 2 * std::numbers::pi), radius};
    const auto collides = [&](const Place& other) {
      return std::hypot(other.x - place.x, other.y - place.y) < other.radius + radius;
    };
    if (std::ranges::any_of(taken_, collides)) return;
    taken_.push_back(place);
    add(mesh, place, static_cast<int32_t>(kFirstFurniture + kind), kPointsPerSquareMetre);
  }

  void add(const io::Geometry& mesh, const Place& place, int32_t code, double density) {
    const PointCloud sample =
        sample_surface(mesh, std::llround(surface_area(mesh) * density), random_);
    const Vec3 paint{random_.uniform(30, 225), random_.uniform(30, 225), random_.uniform(30, 225)};
    const auto xyz = sample.xyz.accessor<float, 2>();
    for (int64_t i = 0; i < sample.size(); ++i) {
      const double x = xyz[i][0] + sample.origin[0];
      const double y = xyz[i][1] + sample.origin[1];
      io::ScanPoint point{.xyz = {place.x + x * std::cos(place.yaw) - y * std::sin(place.yaw),
                                  place.y + x * std::sin(place.yaw) + y * std::cos(place.yaw),
                                  xyz[i][2] + sample.origin[2]},
                          .code = code};
      for (size_t axis = 0; axis < 3; ++axis) {
        point.xyz[axis] += kNoise * random_.normal();
        point.colour[axis] = static_cast<float>(std::round(paint[axis] + random_.uniform(-20, 20)));
      }
      points_.push_back(point);
    }
  }

  Random random_;
  std::vector<Place> taken_;
  int tries_ = 0;
  std::vector<io::ScanPoint> points_;
};

}  // namespace

ClassNames demo_room_classes() {
  ClassNames names{{kFloor, "floor"}, {kWall, "wall"}};
  for (const Furniture& kind : all_furniture()) names.emplace(names.size(), kind.name);
  return names;
}

std::vector<ScanSource> demo_rooms(Split split) {
  std::vector<ScanSource> rooms;
  for (int64_t i = 0; i < (split == Split::kTrain ? 64 : 16); ++i) {
    rooms.push_back({fmt::format("{}/{}[{}]", kDemoRooms, name_of(split), i), [split, i] {
                       return std::make_unique<io::ScanFile>(Room(split, i).table(),
                                                             io::FieldChoice());
                     }});
  }
  return rooms;
}

}  // namespace pointveil::data
