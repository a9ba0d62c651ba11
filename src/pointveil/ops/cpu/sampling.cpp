#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "pointveil/ops/cpu/kernels.h"
#include "pointveil/ops/cpu/point_tree.h"
#include "pointveil/ops/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pointveil/ops/cpu/sampling.cpp"
#include <hwy/foreach_target.h>

#include "pointveil/ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pointveil::ops::cpu::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

constexpr float kExcluded = -1;  // the distance of padding, and of points already picked

/// Lowers `nearest` to the squared distance from `point`, in the slots from `begin` to `end`.
/// Returns their maximum, in every lane.
HWY_INLINE Floats update_distances(const Axes& cloud, const std::array<float, 3> point,
                                   int64_t begin, int64_t end, float* nearest) {
  const float* x = cloud.x.data();
  const float* y = cloud.y.data();
  const float* z = cloud.z.data();
  Floats farthest = splat(kExcluded);
  for (int64_t i = begin; i < end; i += kLanes) {
    const Floats distance = squared_distance(point.data(), load(x + i), load(y + i), load(z + i));
    const Floats lowered = hn::Min(load(nearest + i), distance);
    store(lowered, nearest + i);
    farthest = hn::Max(farthest, lowered);
  }
  return hn::MaxOfLanes(kF, farthest);
}

/// Brute-force FPS, which updates every point's distance after each pick.
void brute_force_fps(const Axes& cloud, std::span<int64_t> picks) {
  std::vector<float> nearest(cloud.padded_size, kExcluded);
  std::fill_n(nearest.begin(), cloud.size, std::numeric_limits<float>::infinity());
  for (size_t i = 1; i < picks.size(); ++i) {
    const int64_t last = picks[i - 1];
    nearest[last] = kExcluded;
    const Floats farthest = update_distances(cloud, {cloud.x[last], cloud.y[last], cloud.z[last]},
                                             0, cloud.padded_size, nearest.data());
    // A second pass to find the row is cheaper than tracking rows in the first.
    int64_t first = 0;
    while (hn::AllFalse(kF, load(&nearest[first]) == farthest)) first += kLanes;
    picks[i] = first + hn::FindFirstTrue(kF, load(&nearest[first]) == farthest);
  }
}

/// FPS with pruning. Each node stores its point that is farthest from the picks. A new pick that is
/// farther than that from the node's box cannot change the node, so a late pick updates only the
/// few leaves around it.
class TreeSampler {
 public:
  explicit TreeSampler(const PointTree& tree) : tree_(tree), candidates_(tree.nodes.size()) {
    for (const int32_t row : tree.rows)
      nearest_.push_back(row < 0 ? kExcluded : std::numeric_limits<float>::infinity());
  }

  /// Records the pick in `slot`, and returns the slot of the next pick.
  int64_t pick_after(int64_t slot) {
    nearest_[slot] = kExcluded;
    const Axes& cloud = tree_.points;
    update(0, {cloud.x[slot], cloud.y[slot], cloud.z[slot]});
    return candidates_[0].slot;
  }

 private:
  struct Candidate {
    float distance = std::numeric_limits<float>::infinity();
    int32_t row = 0, slot = 0;
  };

  void update(int32_t at, const std::array<float, 3>& point) {
    const PointTree::Node& node = tree_.nodes[at];
    if (node.count == 0) {
      for (const int32_t child : {at + 1, node.first}) {
        if (tree_.nodes[child].squared_distance_to(point.data()) <= candidates_[child].distance)
          update(child, point);
      }
      const Candidate& a = candidates_[at + 1];
      const Candidate& b = candidates_[node.first];
      candidates_[at] =
          a.distance > b.distance || (a.distance == b.distance && a.row < b.row) ? a : b;
      return;
    }
    const Floats farthest =
        update_distances(tree_.points, point, node.first, node.first + node.count, nearest_.data());
    Candidate& best =
        candidates_[at] = {hn::GetLane(farthest), std::numeric_limits<int32_t>::max()};
    for (int32_t i = node.first; i < node.first + node.count; i += kLanes) {
      for (uint64_t tied = hn::BitsFromMask(kF, load(&nearest_[i]) == farthest); tied != 0;
           tied &= tied - 1) {
        const int32_t slot = i + std::countr_zero(tied);
        if (tree_.rows[slot] < best.row) best = {best.distance, tree_.rows[slot], slot};
      }
    }
  }

  const PointTree& tree_;
  std::vector<float> nearest_;  ///< each slot's squared distance to the nearest pick
  std::vector<Candidate> candidates_;
};

void tree_fps(const PointTree& tree, std::span<int64_t> picks) {
  TreeSampler sampler(tree);
  int64_t slot = std::ranges::find(tree.rows, 0) - tree.rows.begin();
  for (int64_t& pick : picks.subspan(1)) pick = tree.rows[slot = sampler.pick_after(slot)];
}

}  // namespace pointveil::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pointveil::ops::cpu {

HWY_EXPORT(brute_force_fps);
HWY_EXPORT(tree_fps);

Tensor farthest_points(const Tensor& xyz, int64_t count) {
  constexpr int64_t kMinPointsForTree = 6000;
  constexpr int64_t kMinPicksForTree = 200;
  constexpr int64_t kLeafSize = 256;
  Tensor rows = at::zeros({count}, at::kLong);
  if (xyz.size(0) >= kMinPointsForTree && count >= kMinPicksForTree) {
    HWY_DYNAMIC_DISPATCH(tree_fps)(PointTree(elements<float>(xyz), kLeafSize),
                                   elements<int64_t>(rows));
  } else {
    Axes cloud;
    cloud.assign(xyz.data_ptr<float>(), xyz.size(0), 0);
    HWY_DYNAMIC_DISPATCH(brute_force_fps)(cloud, elements<int64_t>(rows));
  }
  return rows;
}

}  // namespace pointveil::ops::cpu
#endif
