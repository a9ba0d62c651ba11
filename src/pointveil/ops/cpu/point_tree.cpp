#include "pointveil/ops/cpu/point_tree.h"

#include <hwy/contrib/sort/vqsort.h>

#include <bit>
#include <limits>
#include <numeric>

namespace pointveil::ops::cpu {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr uint64_t kRowBits = 32;

const float* point_of(std::span<const float> xyz, uint64_t key) {
  return &xyz[3 * size_t{static_cast<uint32_t>(key)}];
}

PointTree::Node box_around(std::span<const float> xyz, std::span<const uint64_t> keys) {
  PointTree::Node box{{kInfinity, kInfinity, kInfinity}, {-kInfinity, -kInfinity, -kInfinity}};
  for (const uint64_t key : keys) {
    for (size_t axis = 0; axis < 3; ++axis) {
      box.low[axis] = std::min(box.low[axis], point_of(xyz, key)[axis]);
      box.high[axis] = std::max(box.high[axis], point_of(xyz, key)[axis]);
    }
  }
  return box;
}

/// Spreads ten bits out, with two zeros between each and the next.
uint32_t spread_bits(uint32_t bits) {
  bits = (bits | bits << 16) & 0x030000FF;
  bits = (bits | bits << 8) & 0x0300F00F;
  bits = (bits | bits << 4) & 0x030C30C3;
  return (bits | bits << 2) & 0x09249249;
}

/// Gives the keys Morton codes within the bounding cube of their points, and sorts them.
void sort_by_morton_code(std::span<const float> xyz, std::span<uint64_t> keys) {
  const PointTree::Node box = box_around(xyz, keys);
  double side = std::numeric_limits<float>::denorm_min();
  for (size_t axis = 0; axis < 3; ++axis)
    side = std::max(side, double{box.high[axis]} - box.low[axis]);
  const double scale = 1023.5 / side;
  for (uint64_t& key : keys) {
    uint64_t code = 0;
    for (size_t axis = 0; axis < 3; ++axis)
      code |= spread_bits(
                  static_cast<uint32_t>((double{point_of(xyz, key)[axis]} - box.low[axis]) * scale))
              << axis;
    key = code << kRowBits | static_cast<uint32_t>(key);
  }
  hwy::VQSort(keys.data(), keys.size(), hwy::SortAscending());
}

}  // namespace

std::vector<uint64_t> in_morton_order(std::span<const float> xyz) {
  std::vector<uint64_t> keys(xyz.size() / 3);
  std::iota(keys.begin(), keys.end(), 0);
  sort_by_morton_code(xyz, keys);
  return keys;
}

PointTree::PointTree(std::span<const float> xyz, int64_t leaf_size) {
  std::vector<uint64_t> keys = in_morton_order(xyz);
  for (auto* axis : {&points.x, &points.y, &points.z}) axis->reserve(keys.size() * 3 / 2);
  add(xyz, keys, leaf_size);
  points.size = points.padded_size = std::ssize(rows);
}

void PointTree::add(std::span<const float> xyz, std::span<uint64_t> keys, int64_t leaf_size) {
  if (std::ssize(keys) <= leaf_size) {
    add_leaf(xyz, keys);
    return;
  }
  // A far outlier can leave all other points with one code, so they are coded again within their
  // own cube. Duplicate points still share a code, and are split in half.
  const auto differing_bits = [&] { return (keys.front() ^ keys.back()) >> kRowBits; };
  if (differing_bits() == 0) sort_by_morton_code(xyz, keys);
  const uint64_t bit = std::bit_floor(differing_bits()) << kRowBits;
  const size_t split =
      bit == 0 ? keys.size() / 2 : std::ranges::partition_point(keys, [&](uint64_t key) {
                                     return (key & bit) == 0;
                                   }) - keys.begin();

  const size_t parent = nodes.size();
  nodes.emplace_back();
  add(xyz, keys.first(split), leaf_size);
  const size_t second = nodes.size();
  add(xyz, keys.subspan(split), leaf_size);
  nodes[parent].first = static_cast<int32_t>(second);
  for (size_t axis = 0; axis < 3; ++axis) {
    nodes[parent].low[axis] = std::min(nodes[parent + 1].low[axis], nodes[second].low[axis]);
    nodes[parent].high[axis] = std::max(nodes[parent + 1].high[axis], nodes[second].high[axis]);
  }
}

void PointTree::add_leaf(std::span<const float> xyz, std::span<uint64_t> keys) {
  Node& leaf = nodes.emplace_back(box_around(xyz, keys));
  leaf.first = static_cast<int32_t>(rows.size());
  leaf.count = static_cast<int32_t>(round_up(std::ssize(keys), kWidestVector));
  rows.resize(leaf.first + leaf.count, -1);
  for (auto* axis : {&points.x, &points.y, &points.z}) axis->resize(rows.size(), kInfinity);
  for (size_t slot = leaf.first; const uint64_t key : keys) {
    rows[slot] = static_cast<int32_t>(static_cast<uint32_t>(key));
    points.x[slot] = point_of(xyz, key)[0];
    points.y[slot] = point_of(xyz, key)[1];
    points.z[slot++] = point_of(xyz, key)[2];
  }
}

}  // namespace pointveil::ops::cpu
