#include "pointveil/data/synthetic/objects.h"

namespace pointveil::data {
namespace {

/// Adds a torso, arms and head above `hips`. The arms extend forward by `reach`.
void upper_body(Solids& solids, const Vec3& hips, double height, double width, double reach) {
  const auto [x, y, z] = hips;
  solids.box(hips, {0.5 * width, 0.75 * width, 0.72 * height});
  for (const double side : {-0.45, 0.45})
    solids.box({x + reach / 2, y + side * width, z + 0.2 * height},
               {0.1 + reach, 0.1, 0.5 * height});
  solids.box({x + 0.03, y, z + 0.72 * height}, {0.2, 0.17, 0.28 * height});
}

void bush(Solids& solids, Random& random, const Vec3& foot, std::array<double, 2> size) {
  const auto [radius, height] = size;
  const double waist = height * random.uniform(0.3, 0.6);
  solids.tube(foot, {0.6 * radius, radius, waist});
  solids.tube({foot[0], foot[1], foot[2] + waist}, {radius, 0, height - waist});
}

}  // namespace

void vehicle(Solids& solids, Random& random) {
  const bool van = random.below(5) == 0;
  const double length = van ? random.uniform(4.6, 5.8) : random.uniform(3.6, 4.9);
  const double width = van ? random.uniform(1.9, 2.1) : random.uniform(1.6, 1.95);
  const double height = van ? random.uniform(1.9, 2.4) : random.uniform(1.35, 1.75);
  const double clearance = random.uniform(0.2, 0.3);
  const double waist = random.uniform(0.8, 1.05);
  solids.box({0, 0, clearance}, {length, width, waist - clearance});
  const double bonnet = length * (van ? 0.17 : random.uniform(0.27, 0.35));
  const double boot = van ? 0 : length * random.uniform(0.02, 0.2);
  solids.box({(boot - bonnet) / 2, 0, waist},
             {length - bonnet - boot, 0.88 * width, height - waist});
  for (const double x : {-0.31, 0.31}) {
    for (const double y : {-1, 1})
      solids.box({x * length, y * (width / 2 - 0.1), 0}, {0.55, 0.2, 0.6});
  }
}

void pedestrian(Solids& solids, Random& random) {
  const double height = random.uniform(1.5, 1.95);
  const double width = random.uniform(0.5, 0.7);
  const double stride = random.uniform(0.15, 0.35);
  for (const double side : {-1, 1}) {
    solids.box({side * stride, side * 0.1, 0}, {0.2, 0.14, 0.25 * height});
    solids.box({side * stride / 2, side * 0.1, 0.25 * height}, {0.2, 0.16, 0.25 * height});
  }
  upper_body(solids, {0, 0, height / 2}, height / 2, width, 0);
}

void cyclist(Solids& solids, Random& random) {
  const double wheel = random.uniform(0.6, 0.72);
  const double base = random.uniform(1, 1.25);
  const double saddle = random.uniform(0.85, 1.05);
  const double width = random.uniform(0.5, 0.7);
  for (const double side : {-1, 1}) {
    solids.box({side * base / 2, 0, 0}, {wheel, 0.06, wheel});
    solids.box({side * 0.1, side * 0.14, 0.25}, {0.2, 0.13, saddle - 0.25});
  }
  solids.box({0, 0, wheel}, {base, 0.05, 0.06});
  solids.box({0.4 * base, 0, saddle}, {0.05, width, 0.05});
  upper_body(solids, {-0.1, 0, saddle}, random.uniform(0.65, 0.9), width, 0.4);
}

void street_clutter(Solids& solids, Random& random) {
  const auto between = [&](double low, double high) { return random.uniform(low, high); };
  switch (random.below(9)) {
    case 0:  // a skip
      solids.box({}, {between(2.5, 5), between(1.5, 2.2), between(1.2, 2.2)});
      break;
    case 1:  // a hedge
      for (const double x : {-1.2, 0., 1.2})
        bush(solids, random, {x, 0, 0}, {between(0.7, 1), between(1.2, 1.9)});
      break;
    case 2:  // a bin
      solids.tube({}, {between(0.2, 0.3), between(0.25, 0.35), between(0.9, 1.4)});
      break;
    case 3:  // a bush
      bush(solids, random, {}, {between(0.3, 0.6), between(1.2, 2)});
      break;
    case 4:  // a cabinet
      solids.box({}, {between(0.4, 0.9), between(0.3, 0.6), between(1.2, 1.9)});
      break;
    case 5: {  // a bench
      const double length = between(1.4, 2);
      solids.box({0, 0, 0.4}, {length, 0.5, 0.06});
      solids.box({0, 0.25, 0}, {length, 0.05, between(0.8, 1)});
      break;
    }
    case 6: {  // a barrier
      for (const double x : {-0.8, 0.8}) solids.box({x, 0, 0}, {0.08, 0.5, 1.3});
      const double clearance = between(0.5, 0.9);
      solids.box({0, 0, clearance}, {1.8, 0.05, between(0.4, 0.8)});
      break;
    }
    case 7: {  // a sign
      const double height = between(1.2, 2.6);
      solids.box({}, {0.08, 0.08, height});
      solids.box({0, 0, height}, {0.04, between(0.4, 0.7), between(0.4, 0.7)});
      break;
    }
    default: {  // a tree
      const double trunk = between(2, 3);
      solids.tube({}, {between(0.15, 0.3), 0.15, trunk});
      bush(solids, random, {0, 0, trunk}, {between(1, 1.8), between(2, 4)});
    }
  }
}

}  // namespace pointveil::data
