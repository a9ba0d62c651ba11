#include <numbers>

#include "pointveil/data/synthetic/demo_sets.h"
#include "pointveil/data/synthetic/objects.h"
#include "pointveil/data/synthetic/virtual_scene.h"

namespace pointveil::data {
namespace {

constexpr double kPi = std::numbers::pi;
constexpr double kMaxObjectRange = 40;  // metres
enum StreetCode : uint8_t { kVehicle, kPedestrian, kCyclist, kGround, kBuilding, kClutter };

/// A straight street through the lidar's position, along `heading`.
struct Street {
  VirtualScene scene;
  double heading, half_width;

  void add_block(const Vec3& foot, const Vec3& size, StreetCode code) {
    const Vec3 position = rotated_about_z(foot, heading);
    scene.add(VirtualScene::place(Solids::box_mesh(size), position, heading, code),
              code == kBuilding);
  }

  /// The fraction `aligned` of the objects face along the street, and the rest have a random yaw.
  void add_objects(int64_t count, void (*build)(Solids&, Random&), StreetCode code, double aligned,
                   Random& random) {
    for (int tries = 0; count > 0 && tries < 200; ++tries) {
      const Vec3 foot{random.uniform(-1, 1) * kMaxObjectRange, random.uniform(-1, 1) * half_width,
                      0};
      const double distance = std::hypot(foot[0], foot[1]);
      if (distance < 5 || distance > kMaxObjectRange) continue;
      const bool is_aligned = random.uniform() < aligned;
      double yaw =
          is_aligned ? kPi * static_cast<double>(random.below(2)) : random.uniform(0, 2 * kPi);
      if (is_aligned) yaw += 0.1 * random.normal();
      VirtualScene::Prop prop = VirtualScene::place(
          Solids::mesh_of(build, random), rotated_about_z(foot, heading), heading + yaw, code);
      if (!scene.has_room_for(prop, 0.3)) continue;
      scene.add(std::move(prop), /*is_obstacle=*/true, /*is_object=*/code != kClutter);
      --count;
    }
  }
};

VirtualScene build_street(Random& random) {
  Street street{.heading = random.uniform(0, 2 * kPi), .half_width = random.uniform(10, 18)};
  street.add_block({0, 0, -1}, {120, 120, 1}, kGround);
  for (const double side : {-1, 1}) {
    for (double x = -50; x < 50; x += random.uniform(0, 5)) {
      const Vec3 size{random.uniform(8, 25), 10, random.uniform(4, 12)};
      street.add_block({x + size[0] / 2, side * (street.half_width + 5 + random.uniform(0, 3)), 0},
                       size, kBuilding);
      x += size[0];
    }
  }
  street.add_objects(6 + random.below(7), vehicle, kVehicle, 0.7, random);
  street.add_objects(4 + random.below(7), pedestrian, kPedestrian, 0, random);
  street.add_objects(3 + random.below(5), cyclist, kCyclist, 0.6, random);
  street.add_objects(15 + random.below(11), street_clutter, kClutter, 0.3, random);
  return street.scene;
}

std::vector<double> sweep(const VirtualScene& street, Random& random) {
  constexpr int kBeams = 64;
  constexpr int kAzimuthSteps = 900;
  constexpr double kMaxRange = 45;
  constexpr double kRangeNoise = 0.02;  // metres, along the ray
  constexpr double kDropRate = 0.03;    // the fraction of rays without a return
  constexpr Vec3 kLidar{0, 0, 1.8};
  std::vector<double> intensities(street.props().size());
  for (double& intensity : intensities) intensity = random.uniform(0.1, 0.9);

  std::vector<double> rows;
  for (int beam = 0; beam < kBeams; ++beam) {
    const double pitch = std::lerp(-20, 3, beam / (kBeams - 1.)) * kPi / 180;
    const double phase = random.uniform();
    for (int step = 0; step < kAzimuthSteps; ++step) {
      const Vec3 ray = rotated_about_z({std::cos(pitch), 0, std::sin(pitch)},
                                       2 * kPi * (step + phase) / kAzimuthSteps);
      const std::optional<VirtualScene::Hit> hit = street.cast(kLidar, ray, kMaxRange);
      if (!hit || random.uniform() < kDropRate) continue;
      const double distance = hit->distance + kRangeNoise * random.normal();
      for (size_t axis = 0; axis < 3; ++axis) rows.push_back(kLidar[axis] + distance * ray[axis]);
      rows.push_back(intensities[hit->prop] + random.uniform(-0.1, 0.1));
      rows.push_back(street.props()[hit->prop].code);
    }
  }
  return rows;
}

}  // namespace

ClassNames demo_street_classes() {
  return {{kVehicle, "vehicle"}, {kPedestrian, "pedestrian"}, {kCyclist, "cyclist"},
          {kGround, "ground"},   {kBuilding, "building"},     {kClutter, "clutter"}};
}

std::vector<ScanSource> demo_streets(Split split) {
  return generated_scans(kDemoStreets, split, split == Split::kTrain ? 128 : 32,
                         {{"x"}, {"y"}, {"z"}, {"intensity"}, {"label"}}, build_street, sweep);
}

}  // namespace pointveil::data
