#include "pointveil/data/synthetic/demo_streets.h"

#include <numbers>

#include "pointveil/data/synthetic/street_objects.h"
#include "pointveil/data/synthetic/virtual_scene.h"

namespace pointveil::data {
namespace {

constexpr double kPi = std::numbers::pi;
constexpr double kFarthestObject = 40;  // metres
enum StreetCode : uint8_t { kVehicle, kPedestrian, kCyclist, kGround, kBuilding, kClutter };

/// It runs through the lidar at any angle, and is `half_width` to either side.
struct Street {
  VirtualScene stage;
  double heading, half_width;

  void add_block(const Vec3& foot, const Vec3& size, StreetCode code) {
    Solids solids;
    solids.box({}, size);
    stage.add(VirtualScene::place(std::move(solids).finish(), turned_about_z(foot, heading),
                                  heading, code),
              code == kBuilding);
  }

  /// A share of them is `in_line` with the street, and the rest face any way.
  void add_things(int64_t count, void (*build)(Solids&, Random&), StreetCode code, double in_line,
                  Random& random) {
    for (int tries = 0; count > 0 && tries < 200; ++tries) {
      const Vec3 foot{random.uniform(-1, 1) * kFarthestObject, random.uniform(-1, 1) * half_width,
                      0};
      const double distance = std::hypot(foot[0], foot[1]);
      if (distance < 5 || distance > kFarthestObject) continue;
      const double yaw = random.uniform() < in_line
                             ? kPi * static_cast<double>(random.below(2)) + 0.1 * random.normal()
                             : random.uniform(0, 2 * kPi);
      Solids solids;
      build(solids, random);
      VirtualScene::Prop prop = VirtualScene::place(
          std::move(solids).finish(), turned_about_z(foot, heading), heading + yaw, code);
      if (!stage.has_room_for(prop, 0.3)) continue;
      stage.add(std::move(prop), /*takes_room=*/true, /*is_object=*/code != kClutter);
      --count;
    }
  }
};

VirtualScene populate(Random& random) {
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
  street.add_things(6 + random.below(7), vehicle, kVehicle, 0.7, random);
  street.add_things(4 + random.below(7), pedestrian, kPedestrian, 0, random);
  street.add_things(3 + random.below(5), cyclist, kCyclist, 0.6, random);
  street.add_things(15 + random.below(11), street_clutter, kClutter, 0.3, random);
  return street.stage;
}

std::vector<double> sweep(const VirtualScene& street, Random& random) {
  constexpr int kBeams = 64;
  constexpr int kSteps = 900;
  constexpr double kReach = 45;
  constexpr double kRangeNoise = 0.02;  // metres, along the ray
  constexpr double kLost = 0.03;        // the share of the rays that give no echo
  constexpr Vec3 kLidar{0, 0, 1.8};
  std::vector<double> shades(street.props().size());
  for (double& shade : shades) shade = random.uniform(0.1, 0.9);

  std::vector<double> rows;
  for (int beam = 0; beam < kBeams; ++beam) {
    const double pitch = std::lerp(-20, 3, beam / (kBeams - 1.)) * kPi / 180;
    const double phase = random.uniform();
    for (int step = 0; step < kSteps; ++step) {
      const Vec3 ray =
          turned_about_z({std::cos(pitch), 0, std::sin(pitch)}, 2 * kPi * (step + phase) / kSteps);
      const std::optional<VirtualScene::Hit> hit = street.cast(kLidar, ray, kReach);
      if (!hit || random.uniform() < kLost) continue;
      const double distance = hit->distance + kRangeNoise * random.normal();
      for (size_t axis = 0; axis < 3; ++axis) rows.push_back(kLidar[axis] + distance * ray[axis]);
      rows.push_back(shades[hit->prop] + random.uniform(-0.1, 0.1));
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
                         {{"x"}, {"y"}, {"z"}, {"intensity"}, {"label"}}, populate, sweep);
}

}  // namespace pointveil::data
