#include "pointveil/inference/tiling.h"

#include <torch/utils.h>

#include <numeric>
#include <unordered_set>

#include "pointveil/core/hash.h"
#include "pointveil/data/scenes/scene_builder.h"

namespace pointveil::inference {
namespace {

using data::Area;

// Tile widths, in voxels. Beyond the widest, float32 is less precise than 1/1000 of a voxel.
constexpr double kWidestTile = 8192;
constexpr double kNarrowestTile = 32;
constexpr int64_t kMaxPointsWhole = 10'000'000;

/// The points of `core` are labelled. If even the narrowest tile has too many, they are split at
/// random into `passes` sparser clouds.
struct TilePlan {
  Area core;
  int64_t passes;
};

/// It tests the points themselves, because one outlier can make its leaf's bounds huge.
bool has_point(const data::Scan& scan, const Area& area) {
  bool found = false;
  scan.store->for_each_leaf(area, [&](data::PointStore::Points leaf) {
    found = found || std::ranges::any_of(leaf, [&](const auto& p) { return area.holds(p.xyz); });
  });
  return found;
}

/// Halves `core` until each part fits the budget, and adds the parts that have points to `tiles`.
void plan_tiles(const TiledInference& tiled, const SceneContext& scene, const Area& core,
                std::vector<TilePlan>& tiles) {
  if (!has_point(scene.scan, core)) return;
  const Area context = core.grown(tiled.margin());
  int64_t count = scene.scan.store->count_upper_bound(context);
  for (const data::Scan& other : scene.neighbours) count += other.store->count_upper_bound(context);

  const size_t axis = core.side(0) >= core.side(1) ? 0 : 1;
  const double voxels = core.side(axis) / tiled.input.voxel;
  const int64_t budget = tiled.takes_scenes_whole() ? kMaxPointsWhole : tiled.tiling.points;
  const double narrowest = std::max(kNarrowestTile, static_cast<double>(tiled.input.margin));
  const double middle = std::midpoint(core.low.at(axis), core.high.at(axis));
  const bool can_split =
      voxels > narrowest && middle > core.low.at(axis) && middle < core.high.at(axis);
  if (!can_split || (count <= budget && voxels <= kWidestTile)) {
    // Subsampling changes labels, so a small budget makes tiles smaller but never sparser.
    const int64_t unthinned = std::max(budget, Tiling().points);
    tiles.push_back({core, (count + unthinned - 1) / unthinned});
    return;
  }
  Area first = core;
  Area second = core;
  first.high.at(axis) = second.low.at(axis) = middle;
  plan_tiles(tiled, scene, first, tiles);
  plan_tiles(tiled, scene, second, tiles);
}

/// Finds the duplicate points in the overlap of buffered tiles.
class Duplicates {
 public:
  Duplicates(const SceneContext& scene, double voxel) : anchor_(scene.anchor), step_(voxel / 64) {
    areas_.push_back(Area::of(scene.scan.summary.bounds));
    for (const data::Scan& other : scene.neighbours)
      areas_.push_back(Area::of(other.summary.bounds));
  }

  bool is_new(const Vec3& point) {
    if (std::ranges::count_if(areas_, [&](const Area& area) { return area.holds(point); }) < 2)
      return true;
    uint64_t place = 0;
    for (size_t axis = 0; axis < 3; ++axis) {
      place = hash_combine(place, std::llround((point[axis] - anchor_[axis]) / step_));
    }
    return seen_.insert(place).second;
  }

 private:
  Vec3 anchor_;
  double step_;
  std::vector<Area> areas_;
  std::unordered_set<uint64_t> seen_;
};

Tile gather_tile(const TiledInference& tiled, const SceneContext& scene, const TilePlan& plan,
                 int64_t pass, const TiledInference::Wanted& wanted) {
  const Area context = plan.core.grown(tiled.margin());
  data::SceneBuilder builder({plan.core.low[0], plan.core.low[1],
                              std::max(scene.anchor[2], scene.scan.summary.bounds.min[2])});
  Duplicates duplicates(scene, tiled.input.voxel);
  const auto gather = [&](const data::Scan& scan, const auto& take) {
    scan.store->for_each_in(context, [&](const io::ScanPoint& point) {
      const bool in_pass =
          plan.passes == 1 || std::cmp_equal(scramble(point.row) % plan.passes, pass);
      if (in_pass && take(point)) builder.add(scan, point);
    });
  };

  Tile tile;
  gather(scene.scan, [&](const io::ScanPoint& point) {
    duplicates.is_new(point.xyz);
    if (!plan.core.holds(point.xyz)) return true;
    ++tile.core_points;
    if (wanted(point)) {
      tile.rows.push_back(builder.size());
      tile.points.push_back(&point);
    }
    return true;
  });
  if (tile.rows.empty()) return tile;
  for (const data::Scan& other : scene.neighbours) {
    gather(other, [&](const io::ScanPoint& point) { return duplicates.is_new(point.xyz); });
  }
  tile.cloud = builder.finish(scene.anchor);
  return tile;
}

/// Returns each point's highest probability and its class index. Merging changes no argmax.
std::tuple<Tensor, Tensor> most_probable(const Tensor& probabilities,
                                         const std::vector<int64_t>& merged_rows) {
  const auto [probability, row] = probabilities.max(1);
  if (merged_rows.empty()) return {probability, row};
  const Tensor merged = at::tensor(merged_rows);
  const Tensor chosen = gather_rows(merged, row);
  return {(probabilities * (chosen.unsqueeze(1) == merged)).sum(1).clamp_max(1), chosen};
}

}  // namespace

void TiledInference::for_each_tile(const SceneContext& scene, const Wanted& wanted,
                                   const std::function<void(const Tile&)>& visit,
                                   const std::function<void(int64_t)>& advance) const {
  const torch::NoGradGuard no_grad;
  std::vector<TilePlan> plans;
  plan_tiles(*this, scene, Area::of(scene.scan.summary.bounds), plans);
  for (const TilePlan& plan : plans) {
    for (int64_t pass = 0; pass < plan.passes; ++pass) {
      const Tile tile = gather_tile(*this, scene, plan, pass, wanted);
      if (!tile.rows.empty()) visit(tile);
      advance(tile.core_points);
    }
  }
}

void TiledInference::label(const SceneContext& scene, const Wanted& wanted, const Sink& sink,
                           const std::function<void(int64_t)>& advance) const {
  const auto label_tile = [&](const Tile& tile) {
    const Tensor rows = at::tensor(tile.rows);
    Tensor logits = task.point_logits(input.for_inference(tile.cloud), rows);
    for (int64_t view = 1; view < tiling.views; ++view) {
      logits += task.point_logits(input.for_inference(tile.cloud, view), rows);
    }
    if (!all_finite(logits))
      throw Error("the model's outputs are not finite: its training diverged");
    const auto [confidence, classes] =
        most_probable((logits / tiling.views).softmax(1), merged_rows);
    const auto chosen = elements<int64_t>(classes);
    const auto probabilities = elements<float>(confidence);
    for (size_t i = 0; i < tile.points.size(); ++i)
      sink(*tile.points[i], chosen[i], probabilities[i]);
  };
  for_each_tile(scene, wanted, label_tile, advance);
}

}  // namespace pointveil::inference
