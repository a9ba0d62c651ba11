#include "pointveil/transforms/pose.h"

#include <algorithm>
#include <cmath>

namespace pointveil::transforms {
namespace {

constexpr double kCovarianceDoubt = 0.03;  // of the mean variance
constexpr double kSkewDoubt = 0.1;

/// Rows of a rotation, float64 [n, n], for centred `points` [N, n].
Tensor principal_axes(const Tensor& points, Random* doubt) {
  const int64_t n = points.size(1);
  const auto noise = [&](at::IntArrayRef shape) {
    return doubt == nullptr ? at::zeros(shape, at::kDouble)
                            : at::randn(shape, doubt->generator(), at::kDouble);
  };
  Tensor covariance = points.t().mm(points) / points.size(0);
  const Tensor nudge = noise({n, n});
  covariance += (nudge + nudge.t()) * (kCovarianceDoubt * covariance.diagonal().mean());
  const Tensor axes = std::get<1>(at::linalg_eigh(covariance)).t().flip(0);

  const Tensor along = points.mm(axes.t());
  const Tensor skews = along.pow(3).mean(0) / along.square().mean(0).pow(1.5).clamp_min(1e-12) +
                       kSkewDoubt * noise({n});
  const Tensor turned = axes * at::where(skews < 0, -1, 1).unsqueeze(1);
  // A mirror image may be another part, so the least sure axis gives way to keep the hand.
  if (turned.det().item<double>() < 0) turned[skews.abs().argmin().item<int64_t>()].neg_();
  return turned;
}

}  // namespace

Pose Pose::of(const Tensor& xyz, std::string_view orientation, Random* doubt) {
  // In float64, so that the squares neither overflow nor vanish in any unit.
  const auto points = xyz.accessor<float, 2>();
  Pose pose;
  Vec3& mean = pose.centre;
  for (int64_t i = 0; i < xyz.size(0); ++i) {
    for (int axis = 0; axis < 3; ++axis) mean[axis] += points[i][axis];
  }
  for (double& sum : mean) sum /= static_cast<double>(xyz.size(0));

  double squared_radius = 0;
  for (int64_t i = 0; i < xyz.size(0); ++i) {
    const Vec3 gap{points[i][0] - mean[0], points[i][1] - mean[1], points[i][2] - mean[2]};
    squared_radius = std::max(squared_radius, gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2]);
  }
  pose.radius = std::sqrt(squared_radius);
  if (orientation == "aligned") return pose;

  const int free = orientation == "upright" ? 2 : 3;
  const Tensor centred = pose.normalise(xyz).slice(1, 0, free).to(at::kDouble);
  Tensor found = principal_axes(centred, nullptr);
  // From the sure axes, so that the same draw gives the same view however the shape lay.
  if (doubt != nullptr) found = principal_axes(centred.mm(found.t()), doubt).mm(found);
  for (int row = 0; row < free; ++row) {
    for (int axis = 0; axis < free; ++axis)
      pose.axes[row][axis] = found.accessor<double, 2>()[row][axis];
  }
  return pose;
}

Tensor Pose::normalise(const Tensor& xyz) const {
  const double scale = radius > 0 ? 1 / radius : 1;
  Tensor result = xyz.clone(at::MemoryFormat::Contiguous);
  const auto values = elements<float>(result);
  for (size_t point = 0; point < values.size(); point += 3) {
    const Vec3 gap{values[point] - centre[0], values[point + 1] - centre[1],
                   values[point + 2] - centre[2]};
    for (size_t i = 0; i < 3; ++i) {
      values[point + i] = static_cast<float>(
          (axes[i][0] * gap[0] + axes[i][1] * gap[1] + axes[i][2] * gap[2]) * scale);
    }
  }
  return result;
}

}  // namespace pointveil::transforms
