#include "pointveil/tasks/detection/outdoor/anchors.h"

#include <numbers>

#include "pointveil/tasks/detection/outdoor/outdoor_detector.h"

namespace pointveil {
namespace {

constexpr double kPi = std::numbers::pi;

/// The lowest x and y, and the highest.
std::vector<std::array<float, 4>> snapped_plans(const Tensor& boxes) {
  std::vector<std::array<float, 4>> plans;
  for (const Box& box : as_boxes(boxes)) {
    const size_t along_x = std::abs(std::remainder(box.yaw, kPi)) < kPi / 4 ? 0 : 1;
    const double x = box.size[along_x] / 2;
    const double y = box.size[1 - along_x] / 2;
    plans.push_back({static_cast<float>(box.centre[0] - x), static_cast<float>(box.centre[1] - y),
                     static_cast<float>(box.centre[0] + x), static_cast<float>(box.centre[1] + y)});
  }
  return plans;
}

float iou(const std::array<float, 4>& a, const std::array<float, 4>& b) {
  const auto along = [&](size_t i) { return std::min(a[i + 2], b[i + 2]) - std::max(a[i], b[i]); };
  if (along(0) <= 0 || along(1) <= 0) return 0;
  const float shared = along(0) * along(1);
  return shared / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared);
}

/// What offsets are divided by: the diagonal of the plan twice, and the height.
Tensor scales_of(const Tensor& anchors) {
  const auto size = sizes_of(anchors).unbind(1);
  const Tensor diagonal = at::hypot(size[0], size[1]);
  return at::stack({diagonal, diagonal, size[2]}, 1);
}

}  // namespace

Tensor AnchorMatch::assign(const Tensor& anchors, const Tensor& boxes) const {
  constexpr float kTie = 1e-5;
  Tensor rows = at::full({anchors.size(0)}, kNegative, at::kLong);
  if (boxes.size(0) == 0) return rows;

  const auto plans = snapped_plans(anchors);
  std::vector<float> best(plans.size());
  std::vector<float> ious(plans.size());
  std::vector<bool> is_a_best(plans.size());
  const auto chosen = elements<int64_t>(rows);
  for (int64_t row = 0; const auto& box : snapped_plans(boxes)) {
    std::ranges::transform(plans, ious.begin(), [&](const auto& plan) { return iou(plan, box); });
    const float highest = std::ranges::max(ious);
    for (size_t i = 0; i < plans.size(); ++i) {
      if (ious[i] == 0) continue;
      if (ious[i] >= highest - kTie) is_a_best[i] = true;
      if (ious[i] > best[i]) std::tie(best[i], chosen[i]) = std::pair(ious[i], row);
    }
    ++row;
  }
  for (size_t i = 0; i < plans.size(); ++i) {
    if (!is_a_best[i] && best[i] < positive) chosen[i] = best[i] < negative ? kNegative : kIgnored;
  }
  return rows;
}

Tensor encode_against(const Tensor& anchors, const Tensor& boxes) {
  return boxes_of((centres_of(boxes) - centres_of(anchors)) / scales_of(anchors),
                  (sizes_of(boxes) / sizes_of(anchors)).log(), yaws_of(boxes) - yaws_of(anchors));
}

Tensor direction_of(const Tensor& yaws) {
  return ((yaws - kPi / 4).remainder(2 * kPi) >= kPi).to(at::kLong);
}

Tensor decode_against(const Tensor& anchors, const Tensor& codes, const Tensor& directions) {
  const Tensor axis = (yaws_of(anchors) + yaws_of(codes) - kPi / 4).remainder(kPi) + kPi / 4;
  return boxes_of(centres_of(anchors) + centres_of(codes) * scales_of(anchors),
                  sizes_of(anchors) * from_logarithms(sizes_of(codes)), axis + kPi * directions);
}

}  // namespace pointveil
