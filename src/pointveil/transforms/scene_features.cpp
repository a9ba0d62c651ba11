#include "pointveil/transforms/scene_features.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "pointveil/ops/voxels.h"
#include "pointveil/transforms/scene.h"

namespace pointveil::transforms {
namespace {

constexpr int64_t kHeights = 8;
constexpr float kFar = std::numeric_limits<float>::infinity();

struct Extent {
  float low = kFar;
  float high = -kFar;

  void include(const Extent& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
};

/// Square cells in the plane, with the heights in them.
class HeightGrid {
 public:
  /// Cells `side` wide, over items at `places` [N, 3] with these heights.
  HeightGrid(const Tensor& places, float side, std::span<const Extent> heights)
      : cells_(ops::voxelise(places * at::tensor({1 / side, 1 / side, 0.F}))),
        cell_of_(elements<int64_t>(cells_.rows)),
        own_(cells_.keys.size(0)),
        around_(own_.size()),
        floors_(own_.size()) {
    for (size_t i = 0; i < heights.size(); ++i) own_[cell_of_[i]].include(heights[i]);
    const Tensor window = ops::window_rows(cells_.keys, cells_.keys, {});
    const auto rows = window.accessor<int32_t, 2>();
    for (int64_t cell = 0; cell < rows.size(0); ++cell) {
      std::array<float, 9> lows{};
      size_t count = 0;
      for (int64_t place = 1; place < rows.size(1); place += 3) {  // those at z = 0
        if (rows[cell][place] < 0) continue;
        around_[cell].include(own_[rows[cell][place]]);
        lows[count++] = own_[rows[cell][place]].low;
      }
      std::sort(lows.begin(), lows.begin() + count);
      floors_[cell] = lows[(count - 1) / 2];
    }
  }

  /// A grid whose items are this one's cells.
  HeightGrid coarser(float factor) const {
    return {ops::voxel_coordinates(cells_.keys).to(at::kFloat), factor, own_};
  }

  int64_t cell_of(int64_t item) const { return cell_of_[item]; }
  const Extent& around(int64_t cell) const { return around_[cell]; }

  /// The median of the lowest points of the cells around. Unlike their least, it follows a slope.
  float floor(int64_t cell) const { return floors_[cell]; }

 private:
  ops::Voxelisation cells_;
  std::span<const int64_t> cell_of_;
  std::vector<Extent> own_, around_;
  std::vector<float> floors_;
};

float or_zero(float value) { return std::isnan(value) ? 0 : value; }
float presence(float value) { return std::isnan(value) ? 0 : 1; }

}  // namespace

Tensor paper_features(const Tensor& metres, const Tensor& attributes) {
  return at::cat({attributes.slice(1, kRed, kIntensity).nan_to_num(), metres}, 1);
}

Tensor local_features(const Tensor& xyz, const Tensor& attributes) {
  const auto points = xyz.accessor<float, 2>();
  const auto known = attributes.accessor<float, 2>();
  std::vector<Extent> heights(points.size(0));
  for (int64_t i = 0; i < points.size(0); ++i) heights[i] = {points[i][2], points[i][2]};
  std::vector<HeightGrid> grids{HeightGrid(xyz, 1, heights)};
  for (const float factor : {2.F, 4.F, 4.F}) grids.push_back(grids.back().coarser(factor));

  const Tensor own = at::empty({points.size(0), kLocalFeatures - kHeights}, at::kFloat);
  const Tensor gaps = at::empty({points.size(0), kHeights}, at::kFloat);
  at::parallel_for(0, points.size(0), 4096, [&](int64_t begin, int64_t end) {
    float* next = own.data_ptr<float>() + begin * own.size(1);
    float* next_gap = gaps.data_ptr<float>() + begin * kHeights;
    for (int64_t i = begin; i < end; ++i) {
      const auto a = known[i];
      for (const int channel : {kRed, kGreen, kBlue}) *next++ = or_zero(a[channel]);
      *next++ = presence(a[kRed]);
      *next++ = or_zero(a[kIntensity]);
      *next++ = presence(a[kIntensity]);
      *next++ = or_zero(1 / a[kReturns]);
      *next++ = a[kReturnNumber] >= a[kReturns] ? 1 : 0;
      *next++ = presence(a[kReturns]);
      for (int axis = 0; axis < 3; ++axis)
        *next++ = 2 * (points[i][axis] - std::floor(points[i][axis])) - 1;

      const float z = points[i][2];
      int64_t cell = i;
      for (const HeightGrid& grid : grids) {
        cell = grid.cell_of(cell);
        *next_gap++ = z - grid.around(cell).low;
        *next_gap++ = &grid == &grids.back() ? grids[0].around(grids[0].cell_of(i)).high - z
                                             : z - grid.floor(cell);
      }
    }
  });
  return at::cat({own, gaps.abs().mul_(4).add_(1).log_().mul_(gaps.sign()).div_(2)}, 1);
}

}  // namespace pointveil::transforms
