#include "pointveil/core/box.h"

#include <numbers>

namespace pointveil {

Vec3 rotated_about_z(const Vec3& point, double angle) {
  const double c = std::cos(angle);
  const double s = std::sin(angle);
  return {point[0] * c - point[1] * s, point[0] * s + point[1] * c, point[2]};
}

double wrapped_angle(double angle) { return std::remainder(angle, 2 * std::numbers::pi); }

std::array<Vec3, 8> Box::corners() const {
  std::array<Vec3, 8> result{};
  for (size_t i = 0; i < result.size(); ++i) {
    const auto half = [&](size_t axis) { return ((i >> axis & 1) != 0 ? 0.5 : -0.5) * size[axis]; };
    result[i] = rotated_about_z({half(0), half(1), half(2)}, yaw);
    for (size_t axis = 0; axis < 3; ++axis) result[i][axis] += centre[axis];
  }
  return result;
}

Tensor as_tensor(std::span<const Box> boxes) {
  Tensor rows = at::empty({std::ssize(boxes), 7}, at::kDouble);
  for (double* next = rows.data_ptr<double>(); const Box& box : boxes) {
    next = std::ranges::copy(box.size, std::ranges::copy(box.centre, next).out).out;
    *next++ = box.yaw;
  }
  return rows;
}

std::vector<Box> as_boxes(const Tensor& boxes) {
  const Tensor rows = boxes.detach().to(at::kCPU, at::kDouble).contiguous();
  std::vector<Box> result;
  for (auto v = elements<double>(rows); !v.empty(); v = v.subspan(7))
    result.push_back({{v[0], v[1], v[2]}, {v[3], v[4], v[5]}, v[6]});
  return result;
}

}  // namespace pointveil
