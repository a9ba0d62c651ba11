#include "pointveil/transforms/scene_features.h"

#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "pointveil/ops/voxels.h"
#include "pointveil/transforms/scene.h"

namespace pointveil::transforms {
namespace {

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
        around_(own_.size()) {
    for (size_t i = 0; i < heights.size(); ++i) own_[cell_of_[i]].include(heights[i]);
    const Tensor window = ops::window_rows(cells_.keys, cells_.keys, {});
    const auto rows = window.accessor<int32_t, 2>();
    for (int64_t cell = 0; cell < rows.size(0); ++cell) {
      for (int64_t place = 1; place < rows.size(1); place += 3) {  // those at z = 0
        if (rows[cell][place] >= 0) around_[cell].include(own_[rows[cell][place]]);
      }
    }
  }

  /// A grid whose items are this one's cells.
  HeightGrid coarser(float factor) const {
    return {ops::voxel_coordinates(cells_.keys).to(at::kFloat), factor, own_};
  }

  int64_t cell_of(int64_t item) const { return cell_of_[item]; }
  const Extent& around(int64_t cell) const { return around_[cell]; }

 private:
  ops::Voxelisation cells_;
  std::span<const int64_t> cell_of_;
  std::vector<Extent> own_, around_;
};

float or_zero(float value) { return std::isnan(value) ? 0 : value; }
float presence(float value) { return std::isnan(value) ? 0 : 1; }

}  // namespace

Tensor paper_features(const Tensor& metres, const Tensor& attributes) {
  return at::cat({attributes.slice(1, kRed, kIntensity).nan_to_num(), metres - metres.amin(0)}, 1);
}

Tensor local_features(const Tensor& xyz, const Tensor& attributes) {
  const auto points = xyz.accessor<float, 2>();
  const auto known = attributes.accessor<float, 2>();
  std::vector<Extent> heights(points.size(0));
  for (int64_t i = 0; i < points.size(0); ++i) heights[i] = {points[i][2], points[i][2]};
  const HeightGrid fine(xyz, 2, heights);
  const HeightGrid middle = fine.coarser(4);
  const HeightGrid coarse = middle.coarser(4);

  Tensor features = at::empty({points.size(0), kLocalFeatures}, at::kFloat);
  float* const out = features.data_ptr<float>();
  at::parallel_for(0, points.size(0), 4096, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const auto a = known[i];
      const float z = points[i][2];
      const auto within = [&](int axis) {
        return 2 * (points[i][axis] - std::floor(points[i][axis])) - 1;
      };
      const int64_t cell = fine.cell_of(i);
      const int64_t middle_cell = middle.cell_of(cell);
      const std::array<float, kLocalFeatures> row{
          or_zero(a[kRed]),
          or_zero(a[kGreen]),
          or_zero(a[kBlue]),
          presence(a[kRed]),
          or_zero(a[kIntensity]),
          presence(a[kIntensity]),
          or_zero(1 / a[kReturns]),
          a[kReturnNumber] >= a[kReturns] ? 1.F : 0.F,
          presence(a[kReturns]),
          within(0),
          within(1),
          within(2),
          z - fine.around(cell).low,
          z - middle.around(middle_cell).low,
          z - coarse.around(coarse.cell_of(middle_cell)).low,
          fine.around(cell).high - z};
      std::ranges::copy(row, out + i * kLocalFeatures);
    }
  });
  const Tensor gaps = features.slice(1, 12);
  gaps.copy_(gaps.contiguous().add_(1).log_());
  return features;
}

}  // namespace pointveil::transforms
