#include "pointveil/transforms/normals.h"

#include <ATen/Parallel.h>

#include <algorithm>
#include <numbers>

#include "pointveil/ops/neighbours.h"

namespace pointveil::transforms {
namespace {

using Matrix3 = std::array<Vec3, 3>;

double dot_product(const Vec3& a, const Vec3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Vec3 cross_product(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// The covariance of the points `rows`, times their number.
Matrix3 scatter_matrix(std::span<const float> xyz, std::span<const int64_t> rows) {
  Vec3 sum{};
  Matrix3 scatter{};
  for (const int64_t row : rows) {
    Vec3 offset{};
    for (size_t i = 0; i < 3; ++i) offset[i] = double{xyz[3 * row + i]} - xyz[3 * rows[0] + i];
    for (size_t i = 0; i < 3; ++i) {
      sum[i] += offset[i];
      for (size_t j = 0; j < 3; ++j) scatter[i][j] += offset[i] * offset[j];
    }
  }
  for (size_t i = 0; i < 3; ++i) {
    for (size_t j = 0; j < 3; ++j) scatter[i][j] -= sum[i] * sum[j] / std::ssize(rows);
  }
  return scatter;
}

/// The unit eigenvector of a symmetric matrix's smallest eigenvalue, or NaN if that is repeated.
/// It uses the closed form, as a call of LAPACK for each point would cost more than the kNN.
Vec3 smallest_eigenvector(Matrix3 m) {
  constexpr double kMinEigengap = 1e-5;  // relative to the trace
  const double trace = m[0][0] + m[1][1] + m[2][2];
  for (size_t i = 0; i < 3; ++i) m[i][i] -= trace / 3;
  // The eigenvalues are now 2 r cos(angle + 2 pi k / 3).
  const double r =
      std::sqrt((dot_product(m[0], m[0]) + dot_product(m[1], m[1]) + dot_product(m[2], m[2])) / 6);
  const double determinant = dot_product(m[0], cross_product(m[1], m[2]));
  const double angle = std::acos(std::clamp(determinant / (2 * r * r * r), -1., 1.)) / 3;
  const double smallest = 2 * r * std::cos(angle + 2 * std::numbers::pi / 3);
  for (size_t i = 0; i < 3; ++i) m[i][i] -= smallest;
  // The eigenvector is perpendicular to all rows that remain.
  const Vec3 longest = std::ranges::max(
      {cross_product(m[0], m[1]), cross_product(m[1], m[2]), cross_product(m[2], m[0])}, {},
      [](const Vec3& v) { return dot_product(v, v); });
  const double length = std::sqrt(dot_product(longest, longest));
  if (!(length > kMinEigengap * trace * trace)) return {NAN, NAN, NAN};
  return {longest[0] / length, longest[1] / length, longest[2] / length};
}

}  // namespace

Tensor estimate_normals(const Tensor& xyz) {
  constexpr int64_t kNeighbours = 16;
  const Tensor points = xyz.contiguous();
  const Tensor normals = at::empty_like(points);
  if (points.size(0) == 0) return normals;
  const int64_t k = std::min(kNeighbours, points.size(0));
  const Tensor neighbours = ops::nearest_neighbours(points, points, k).rows.contiguous();
  const auto coordinates = elements<float>(points);
  const auto rows = elements<int64_t>(neighbours);
  const auto output = elements<float>(normals);
  at::parallel_for(0, points.size(0), 1024, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      std::ranges::copy(smallest_eigenvector(scatter_matrix(coordinates, rows.subspan(i * k, k))),
                        &output[3 * i]);
    }
  });
  return normals;
}

void transform_normals(PointCloud& cloud, std::span<const Channel> channels,
                       const Tensor& jacobian) {
  for (const Channel& channel : channels) {
    if (!channel.is_normal) continue;
    Tensor& attributes = cloud.fields.at("attributes");
    attributes = attributes.clone();  // other copies of the cloud share the tensor
    const Tensor normals = attributes.narrow(1, channel.first_attribute, 3);
    // The cofactor matrix, which is the inverse transpose up to a factor.
    const Tensor steps = jacobian.to(at::kFloat).view({3, -1, 3});
    const Tensor cofactors = at::linalg_cross(steps.roll(-1, 0), steps.roll(-2, 0));
    normals.copy_(l2_normalise_rows((normals.t().unsqueeze(2) * cofactors).sum(0)));
  }
}

}  // namespace pointveil::transforms
