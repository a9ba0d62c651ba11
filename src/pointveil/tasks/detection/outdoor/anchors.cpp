#include "pointveil/tasks/detection/outdoor/anchors.h"

#include <numbers>

#include "pointveil/tasks/detection/outdoor/outdoor_detector.h"

namespace pointveil {
namespace {

constexpr double kPi = std::numbers::pi;

/// Each box's BEV rectangle, turned to the nearest axis: its lowest x and y, and then its highest.
std::vector<std::array<float, 4>> aligned_bev_boxes(const Tensor& boxes) {
  std::vector<std::array<float, 4>> rectangles;
  for (const Box& box : as_boxes(boxes)) {
    const size_t along_x = std::abs(std::remainder(box.yaw, kPi)) < kPi / 4 ? 0 : 1;
    const double x = box.size[along_x] / 2;
    const double y = box.size[1 - along_x] / 2;
    rectangles.push_back(
        {static_cast<float>(box.centre[0] - x), static_cast<float>(box.centre[1] - y),
         static_cast<float>(box.centre[0] + x), static_cast<float>(box.centre[1] + y)});
  }
  return rectangles;
}

float iou(const std::array<float, 4>& a, const std::array<float, 4>& b) {
  const auto along = [&](size_t i) { return std::min(a[i + 2], b[i + 2]) - std::max(a[i], b[i]); };
  if (along(0) <= 0 || along(1) <= 0) return 0;
  const float intersection = along(0) * along(1);
  return intersection /
         ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - intersection);
}

/// What offsets are divided by: the BEV diagonal for x and y, and the height for z.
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

  const auto rectangles = aligned_bev_boxes(anchors);
  std::vector<float> best(rectangles.size());
  std::vector<float> ious(rectangles.size());
  std::vector<bool> is_best_of_a_box(rectangles.size());
  const auto assigned = elements<int64_t>(rows);
  for (int64_t row = 0; const auto& box : aligned_bev_boxes(boxes)) {
    std::ranges::transform(rectangles, ious.begin(),
                           [&](const auto& anchor) { return iou(anchor, box); });
    const float highest = std::ranges::max(ious);
    for (size_t i = 0; i < rectangles.size(); ++i) {
      if (ious[i] == 0) continue;
      if (ious[i] >= highest - kTie) is_best_of_a_box[i] = true;
      if (ious[i] > best[i]) std::tie(best[i], assigned[i]) = std::pair(ious[i], row);
    }
    ++row;
  }
  for (size_t i = 0; i < rectangles.size(); ++i) {
    if (!is_best_of_a_box[i] && best[i] < positive)
      assigned[i] = best[i] < negative ? kNegative : kIgnored;
  }
  return rows;
}

Tensor encode_boxes(const Tensor& anchors, const Tensor& boxes) {
  return boxes_of((centres_of(boxes) - centres_of(anchors)) / scales_of(anchors),
                  (sizes_of(boxes) / sizes_of(anchors)).log(), yaws_of(boxes) - yaws_of(anchors));
}

Tensor direction_bins(const Tensor& yaws) {
  return ((yaws - kPi / 4).remainder(2 * kPi) >= kPi).to(at::kLong);
}

Tensor decode_boxes(const Tensor& anchors, const Tensor& codes, const Tensor& directions) {
  const Tensor axis = (yaws_of(anchors) + yaws_of(codes) - kPi / 4).remainder(kPi) + kPi / 4;
  return boxes_of(centres_of(anchors) + centres_of(codes) * scales_of(anchors),
                  sizes_of(anchors) * decode_log_sizes(sizes_of(codes)), axis + kPi * directions);
}

}  // namespace pointveil
