#include <numbers>

#include "pointveil/data/synthetic/demo_sets.h"
#include "pointveil/data/synthetic/objects.h"
#include "pointveil/data/synthetic/virtual_scene.h"

namespace pointveil::data {
namespace {

constexpr double kFullTurn = 2 * std::numbers::pi;
constexpr double kPointsPerSquareMetre = 150;
constexpr double kNoise = 0.01;  // metres
constexpr double kWallHeight = 2.4;
constexpr int kMaxTries = 200;
enum RoomCode : uint8_t { kFloor, kWall, kFirstFurniture };

int32_t clutter_code() { return static_cast<int32_t>(kFirstFurniture + all_furniture().size()); }

void add_plane(VirtualScene& room, const Vec3& foot, const Vec3& size, int32_t code) {
  room.add(VirtualScene::place(Solids::box_mesh(size), foot, 0, code), /*is_obstacle=*/false);
}

/// Builds a carton, a bin or a pile of two, each about `size` metres across.
void clutter(Solids& solids, double size, Random& random) {
  const auto side = [&] { return size * random.uniform(0.5, 1.2); };
  double top = 0;
  for (int64_t parts = 1 + random.below(2); parts > 0; --parts) {
    const double height = side();
    if (random.below(3) == 0) {
      const double radius = side() / 2;
      solids.tube({0, 0, top}, {radius, radius * random.uniform(0.7, 1.2), height});
    } else {
      solids.box({0, 0, top}, {side(), side(), height});
    }
    top += height;
  }
}

/// Adds `mesh` at a random position and yaw, unless it then crosses a wall or another obstacle.
bool try_to_place(VirtualScene& room, const Vec3& size, io::Geometry mesh, int32_t code,
                  Random& random) {
  const Vec3 foot{random.uniform(-0.5, 0.5) * size[0], random.uniform(-0.5, 0.5) * size[1], 0};
  VirtualScene::Prop prop =
      VirtualScene::place(std::move(mesh), foot, random.uniform(0, kFullTurn), code);
  const auto is_outside = [&](const Vec3& corner) {
    return 2 * std::abs(corner[0]) > size[0] || 2 * std::abs(corner[1]) > size[1];
  };
  if (std::ranges::any_of(prop.box.corners(), is_outside) || !room.has_room_for(prop, 0.05))
    return false;
  room.add(std::move(prop), /*is_obstacle=*/true, /*is_object=*/code != clutter_code());
  return true;
}

VirtualScene furnish(Random& random) {
  VirtualScene room;
  const Vec3 size{random.uniform(5, 8), random.uniform(5, 8), 0};
  add_plane(room, {}, size, kFloor);
  for (const double side : {-0.5, 0.5}) {
    add_plane(room, {side * size[0], 0, 0}, {0, size[1], kWallHeight}, kWall);
    add_plane(room, {0, side * size[1], 0}, {size[0], 0, kWallHeight}, kWall);
  }
  const int64_t pieces = 4 + random.below(7);
  for (int tries = 0; std::ssize(room.objects()) < pieces && tries < kMaxTries; ++tries) {
    const int64_t kind = random.below(std::ssize(all_furniture()));
    const io::Geometry mesh = Solids::mesh_of(all_furniture()[kind].build, random);
    // Each piece gets several attempts, so that large ones are as common as small ones.
    for (int attempt = 0; attempt < 20; ++attempt) {
      if (try_to_place(room, size, mesh, static_cast<int32_t>(kFirstFurniture + kind), random))
        break;
    }
  }
  for (const Object& piece : std::vector(room.objects())) {
    const std::string_view name = all_furniture()[std::stoi(piece.label) - kFirstFurniture].name;
    if ((name != "table" && name != "desk" && name != "cabinet") || random.below(2) == 0) continue;
    const auto& [x, y, z] = piece.box.centre;
    const Vec3 top{x + random.uniform(-0.1, 0.1), y + random.uniform(-0.1, 0.1),
                   z + piece.box.size[2] / 2};
    const io::Geometry mesh = Solids::mesh_of(clutter, 0.2, random);
    const double yaw = random.uniform(0, kFullTurn);
    room.add(VirtualScene::place(mesh, top, yaw, clutter_code()), /*is_obstacle=*/false);
  }
  for (int64_t left = 3 + random.below(4), tries = 0; left > 0 && tries < kMaxTries; ++tries) {
    if (try_to_place(room, size, Solids::mesh_of(clutter, 0.4, random), clutter_code(), random))
      --left;
  }
  return room;
}

std::vector<double> scan_room(const VirtualScene& room, Random& random) {
  const Vec3& size = room.props().front().box.size;
  std::array<Vec3, 3> scanners{};
  for (Vec3& scanner : scanners)
    scanner = {random.uniform(-0.45, 0.45) * size[0], random.uniform(-0.45, 0.45) * size[1],
               random.uniform(1.4, 2.2)};

  std::vector<double> rows;
  for (const VirtualScene::Prop& prop : room.props()) {
    // A box without thickness has each of its faces twice.
    const double density = kPointsPerSquareMetre / (prop.code < kFirstFurniture ? 2 : 1);
    const PointCloud sample =
        sample_surface(prop.mesh, std::llround(surface_area(prop.mesh) * density), random);
    const Vec3 colour{random.uniform(30, 225), random.uniform(30, 225), random.uniform(30, 225)};
    const auto xyz = sample.xyz.accessor<float, 2>();
    for (int64_t i = 0; i < sample.size(); ++i) {
      const Vec3 point =
          prop.pose.apply({xyz[i][0] + sample.origin[0], xyz[i][1] + sample.origin[1],
                           xyz[i][2] + sample.origin[2]});
      const auto sees = [&](const Vec3& from) {
        return !room.cast(from, minus(point, from), 0.999);
      };
      if (std::ranges::none_of(scanners, sees)) continue;
      for (const double value : point) rows.push_back(value + kNoise * random.normal());
      for (const double value : colour) rows.push_back(std::round(value + random.uniform(-20, 20)));
      rows.push_back(prop.code);
    }
  }
  return rows;
}

}  // namespace

ClassNames demo_room_classes() {
  ClassNames names{{kFloor, "floor"}, {kWall, "wall"}};
  for (const Furniture& kind : all_furniture()) names.emplace(names.size(), kind.name);
  names[clutter_code()] = "clutter";
  return names;
}

std::vector<ScanSource> demo_rooms(Split split) {
  return generated_scans(kDemoRooms, split, split == Split::kTrain ? 192 : 48,
                         {{"x"}, {"y"}, {"z"}, {"red"}, {"green"}, {"blue"}, {"label"}}, furnish,
                         scan_room);
}

}  // namespace pointveil::data
