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

constexpr float kOutOfTheRace = -1;  // for padding, and for points already chosen

/// Lowers `nearest` to the distance from `point`, at the places from `begin` to `end`. Returns
/// their maximum, in every lane.
HWY_INLINE Floats lower(const Axes& cloud, const std::array<float, 3> point, int64_t begin,
                        int64_t end, float* nearest) {
  const float* x = cloud.x.data();
  const float* y = cloud.y.data();
  const float* z = cloud.z.data();
  Floats farthest = splat(kOutOfTheRace);
  for (int64_t i = begin; i < end; i += kLanes) {
    const Floats distance = squared_distance(point.data(), load(x + i), load(y + i), load(z + i));
    const Floats lowered = hn::Min(load(nearest + i), distance);
    store(lowered, nearest + i);
    farthest = hn::Max(farthest, lowered);
  }
  return hn::MaxOfLanes(kF, farthest);
}

/// Measures every point after each pick.
void pick_in_whole(const Axes& cloud, std::span<int64_t> picks) {
  std::vector<float> nearest(cloud.padded_size, kOutOfTheRace);
  std::fill_n(nearest.begin(), cloud.size, std::numeric_limits<float>::infinity());
  for (size_t i = 1; i < picks.size(); ++i) {
    const int64_t last = picks[i - 1];
    nearest[last] = kOutOfTheRace;
    const Floats farthest = lower(cloud, {cloud.x[last], cloud.y[last], cloud.z[last]}, 0,
                                  cloud.padded_size, nearest.data());
    // Searching again is cheaper than carrying rows through that loop.
    int64_t first = 0;
    while (hn::AllFalse(kF, load(&nearest[first]) == farthest)) first += kLanes;
    picks[i] = first + hn::FindFirstTrue(kF, load(&nearest[first]) == farthest);
  }
}

/// Each node knows its farthest point, and a pick that is farther than that from its box cannot
/// change it. So a late pick measures only the few leaves around it.
class TreeRace {
 public:
  explicit TreeRace(const PointTree& tree) : tree_(tree), leaders_(tree.nodes.size()) {
    for (const int32_t row : tree.rows)
      nearest_.push_back(row < 0 ? kOutOfTheRace : std::numeric_limits<float>::infinity());
  }

  /// The place of the next pick.
  int64_t after(int64_t place) {
    nearest_[place] = kOutOfTheRace;
    const Axes& cloud = tree_.points;
    update(0, {cloud.x[place], cloud.y[place], cloud.z[place]});
    return leaders_[0].place;
  }

 private:
  struct Leader {
    float distance = std::numeric_limits<float>::infinity();
    int32_t row = 0, place = 0;
  };

  void update(int32_t at, const std::array<float, 3>& point) {
    const PointTree::Node& node = tree_.nodes[at];
    if (node.count == 0) {
      for (const int32_t child : {at + 1, node.first}) {
        if (tree_.nodes[child].squared_distance_to(point.data()) <= leaders_[child].distance)
          update(child, point);
      }
      const Leader& a = leaders_[at + 1];
      const Leader& b = leaders_[node.first];
      leaders_[at] = a.distance > b.distance || (a.distance == b.distance && a.row < b.row) ? a : b;
      return;
    }
    const Floats farthest =
        lower(tree_.points, point, node.first, node.first + node.count, nearest_.data());
    Leader& leader = leaders_[at] = {hn::GetLane(farthest), std::numeric_limits<int32_t>::max()};
    for (int32_t i = node.first; i < node.first + node.count; i += kLanes) {
      for (uint64_t tied = hn::BitsFromMask(kF, load(&nearest_[i]) == farthest); tied != 0;
           tied &= tied - 1) {
        const int32_t place = i + std::countr_zero(tied);
        if (tree_.rows[place] < leader.row) leader = {leader.distance, tree_.rows[place], place};
      }
    }
  }

  const PointTree& tree_;
  std::vector<float> nearest_;  ///< of each place: its squared distance to the nearest pick
  std::vector<Leader> leaders_;
};

void pick_in_tree(const PointTree& tree, std::span<int64_t> picks) {
  TreeRace race(tree);
  int64_t place = std::ranges::find(tree.rows, 0) - tree.rows.begin();
  for (int64_t& pick : picks.subspan(1)) pick = tree.rows[place = race.after(place)];
}

}  // namespace pointveil::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pointveil::ops::cpu {

HWY_EXPORT(pick_in_whole);
HWY_EXPORT(pick_in_tree);

Tensor farthest_points(const Tensor& xyz, int64_t count) {
  constexpr int64_t kMinPointsForTree = 6000;
  constexpr int64_t kMinPicksForTree = 200;
  constexpr int64_t kLeafSize = 256;
  Tensor rows = at::zeros({count}, at::kLong);
  if (xyz.size(0) >= kMinPointsForTree && count >= kMinPicksForTree) {
    HWY_DYNAMIC_DISPATCH(pick_in_tree)(PointTree(elements<float>(xyz), kLeafSize),
                                       elements<int64_t>(rows));
  } else {
    Axes cloud;
    cloud.assign(xyz.data_ptr<float>(), xyz.size(0), 0);
    HWY_DYNAMIC_DISPATCH(pick_in_whole)(cloud, elements<int64_t>(rows));
  }
  return rows;
}

}  // namespace pointveil::ops::cpu
#endif
