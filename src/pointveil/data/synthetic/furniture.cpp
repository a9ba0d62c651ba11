#include "pointveil/data/synthetic/objects.h"

namespace pointveil::data {
namespace {

/// Adds a top of `size` (width, depth, height above the floor) on a pedestal, two panels or legs.
void top_on_legs(Solids& solids, Random& random, const Vec3& size) {
  const auto [width, depth, height] = size;
  const double thickness = random.uniform(0.02, 0.06);
  solids.box({0, 0, height}, {width, depth, thickness});
  const int64_t style = random.below(4);
  if (style == 0) {
    solids.tube({0, 0, 0}, {thickness, thickness, height});
    solids.disc({0, 0, 0}, std::min(width, depth) / 2);
    return;
  }
  for (const double x : {thickness - width / 2, width / 2 - thickness}) {
    if (style == 1) {
      solids.box({x, 0, 0}, {thickness, depth, height});
      continue;
    }
    for (const double y : {thickness - depth / 2, depth / 2 - thickness})
      solids.box({x, y, 0}, {thickness, thickness, height});
  }
}

void bed(Solids& solids, Random& random) {
  const Vec3 size{random.uniform(0.9, 1.9), random.uniform(1.8, 2.2), random.uniform(0.3, 0.6)};
  solids.box({0, 0, 0}, size);
  solids.box({0, size[1] / 2, 0}, {size[0], 0.06, size[2] + random.uniform(0.15, 0.7)});
  solids.box({0, size[1] / 2 - 0.3, size[2]}, {0.7 * size[0], 0.35, 0.1});
}

void cabinet(Solids& solids, Random& random) {
  const Vec3 size{random.uniform(0.5, 1.4), random.uniform(0.35, 0.6), random.uniform(0.6, 1.8)};
  const double feet = random.uniform(0, 0.2);
  top_on_legs(solids, random, {size[0], size[1], feet});
  solids.box({0, 0, feet}, size);
}

void chair(Solids& solids, Random& random) {
  const Vec3 size{random.uniform(0.38, 0.65), random.uniform(0.38, 0.6), random.uniform(0.35, 0.6)};
  top_on_legs(solids, random, size);
  const double gap = random.uniform(0, 0.2);
  solids.box({0, size[1] / 2, size[2] + gap}, {size[0], 0.04, random.uniform(0.15, 0.5)});
}

void desk(Solids& solids, Random& random) {
  const Vec3 size{random.uniform(0.9, 1.8), random.uniform(0.5, 0.9), random.uniform(0.65, 0.85)};
  top_on_legs(solids, random, size);
  const double side = random.below(2) == 0 ? -1 : 1;
  const double drawers = random.uniform(0.2, 0.9) * size[2];
  solids.box({side * (size[0] / 2 - 0.2), 0, size[2] - drawers}, {0.35, size[1], drawers});
}

void lamp(Solids& solids, Random& random) {
  const double height = random.uniform(0.4, 1.5);
  const double radius = random.uniform(0.12, 0.3);
  solids.disc({0, 0, 0}, random.uniform(0.1, 0.25));
  solids.tube({0, 0, 0}, {0.02, 0.02, height});
  solids.tube({0, 0, height},
              {radius, radius * random.uniform(0.3, 1), random.uniform(0.15, 0.35)});
}

void shelf(Solids& solids, Random& random) {
  const Vec3 size{random.uniform(0.5, 1.4), random.uniform(0.25, 0.5), random.uniform(0.8, 2)};
  const int64_t boards = 2 + random.below(4);
  for (int64_t i = 0; i <= boards; ++i) {
    const double level = static_cast<double>(i) / static_cast<double>(boards);
    solids.box({0, 0, level * size[2]}, {size[0], size[1], 0.02});
  }
  for (const double x : {-size[0] / 2, size[0] / 2})
    solids.box({x, 0, 0}, {0.02, size[1], size[2]});
  if (random.below(2) == 0) solids.box({0, size[1] / 2, 0}, {size[0], 0.01, size[2]});
}

void sofa(Solids& solids, Random& random) {
  const Vec3 size{random.uniform(1.1, 2.4), random.uniform(0.7, 1.1), random.uniform(0.3, 0.5)};
  solids.box({0, 0, 0}, size);
  solids.box({0, size[1] / 2, 0}, {size[0], 0.2, size[2] + random.uniform(0.25, 0.55)});
  const double arms = size[2] + random.uniform(0, 0.3);
  for (const double x : {-size[0] / 2, size[0] / 2}) solids.box({x, 0, 0}, {0.15, size[1], arms});
}

void table(Solids& solids, Random& random) {
  const Vec3 size{random.uniform(0.6, 1.9), random.uniform(0.5, 1.1), random.uniform(0.4, 0.85)};
  top_on_legs(solids, random, size);
}

}  // namespace

std::span<const Furniture> all_furniture() {
  static const std::vector<Furniture> all{{"bed", bed},   {"cabinet", cabinet}, {"chair", chair},
                                          {"desk", desk}, {"lamp", lamp},       {"shelf", shelf},
                                          {"sofa", sofa}, {"table", table}};
  return all;
}

}  // namespace pointveil::data
