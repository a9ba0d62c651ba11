#include "pointveil/ops/boxes.h"

#include <algorithm>

#include "pointveil/core/error.h"
#include "pointveil/ops/box_groups.h"

// The intersection of two rotated rectangles: clamp each point of one's outline into the other, and
// the clamped outline encloses exactly their intersection. It bends only where an edge crosses one
// of the other's four lines, so the shoelace formula over those crossings is exact. Unlike polygon
// clipping, this never has to decide on which side of a line a point lies.

namespace pointveil::ops {
namespace {

constexpr double kParallel = 1e-9;  // an edge with a smaller extent along an axis is parallel
constexpr double kTiny = 1e-30;

void check_boxes(std::string_view op, const Tensor& boxes) {
  if (boxes.dim() == 2 && boxes.size(1) == 7 && boxes.is_floating_point()) return;
  throw Error("{}: boxes must be floating [K, 7], but are {}", op, boxes.sizes());
}

/// The area in which two boxes intersect in bird's-eye view.
double bev_intersection(const Box& a, const Box& b) {
  const Vec3 gap{a.centre[0] - b.centre[0], a.centre[1] - b.centre[1], 0};
  const double reach = (a.size[0] + a.size[1] + b.size[0] + b.size[1]) / 2;
  if (!(gap[0] * gap[0] + gap[1] * gap[1] < reach * reach)) return 0;

  const auto corners = Box{rotated_about_z(gap, -b.yaw), a.size, a.yaw - b.yaw}.corners();
  constexpr std::array<size_t, 5> kOutline{0, 1, 3, 2, 0};
  double twice_area = 0;
  for (size_t edge = 0; edge < 4; ++edge) {
    const Vec3& from = corners[kOutline[edge]];
    const Vec3& to = corners[kOutline[edge + 1]];
    std::array<double, 6> bends{0, 0, 0, 0, 0, 1};
    for (size_t line = 0; line < 4; ++line) {
      const size_t axis = line / 2;
      const double step = to[axis] - from[axis];
      const double side = (line % 2 == 0 ? 0.5 : -0.5) * b.size[axis];
      if (std::abs(step) > kParallel) bends[line] = std::clamp((side - from[axis]) / step, 0., 1.);
    }
    std::ranges::sort(bends);
    const auto at = [&](size_t bend, size_t axis) {
      const double along = from[axis] + bends[bend] * (to[axis] - from[axis]);
      return std::max(-b.size[axis] / 2, std::min(along, b.size[axis] / 2));
    };
    for (size_t i = 1; i < bends.size(); ++i)
      twice_area += (at(i - 1, 0) + at(i, 0)) * (at(i, 1) - at(i - 1, 1));
  }
  constexpr double kRounding = 1e-12;
  return twice_area > kRounding * b.size[0] * b.size[1] ? twice_area / 2 : 0;
}

/// The same for pairs of boxes, each [P, 7], with gradients.
Tensor bev_intersection(const Tensor& a, const Tensor& b) {
  const auto rotated = [](const Tensor& xy, const Tensor& angle) {  // [P, n, 2] by [P]
    const Tensor c = angle.cos();
    const Tensor s = angle.sin();
    return xy.matmul(at::stack({c, s, -s, c}, 1).view({-1, 2, 2}));
  };
  const auto xy_of = [](const Tensor& xyz) { return xyz.slice(1, 0, 2).unsqueeze(1); };
  const Tensor outline = at::tensor({-.5, -.5, .5, -.5, .5, .5, -.5, .5}, a.options()).view({4, 2});
  const Tensor from = rotated(outline * xy_of(sizes_of(a)), yaws_of(a) - yaws_of(b)) +
                      rotated(xy_of(centres_of(a) - centres_of(b)), -yaws_of(b));  // [P, 4, 2]
  const Tensor step = from.roll(-1, 1) - from;
  const Tensor half = xy_of(sizes_of(b)) / 2;

  const Tensor crosses = step.abs() > kParallel;
  const Tensor inverse_step = crosses / at::where(crosses, step, 1);
  const Tensor crossings =
      at::cat({(half - from) * inverse_step, (-half - from) * inverse_step}, 2);
  const Tensor bends = std::get<0>(at::constant_pad_nd(crossings.clamp(0, 1), {1, 0}).sort(2));
  const Tensor path = (from.unsqueeze(2) + bends.unsqueeze(3) * step.unsqueeze(2)).flatten(1, 2);
  const auto xy = at::maximum(-half, at::minimum(path, half)).unbind(2);
  return ((xy[0] + xy[0].roll(-1, 1)) * (xy[1].roll(-1, 1) - xy[1])).sum(1) / 2;
}

double iou(const Box& a, const Box& b, Overlap overlap) {
  double intersection = bev_intersection(a, b);
  double size_sum = a.size[0] * a.size[1] + b.size[0] * b.size[1];
  if (overlap == Overlap::kVolume) {
    const double z_distance = std::abs(a.centre[2] - b.centre[2]);
    intersection *=
        std::max(0., std::min({a.size[2], b.size[2], (a.size[2] + b.size[2]) / 2 - z_distance}));
    size_sum = a.size[0] * a.size[1] * a.size[2] + b.size[0] * b.size[1] * b.size[2];
  }
  return intersection > 0 ? std::min(1., intersection / (size_sum - intersection)) : 0;
}

Tensor volumes_of(const Tensor& boxes) { return sizes_of(boxes).prod(-1); }

/// The GIoU, from the IoU of boxes that broadcast against each other.
Tensor gious_from(const Tensor& ious, const Tensor& a, const Tensor& b) {
  const auto corner = [](const Tensor& boxes, double side) {
    return centres_of(boxes) + side * sizes_of(axis_aligned_boxes(boxes));
  };
  const Tensor enclosing =
      at::maximum(corner(a, 0.5), corner(b, 0.5)) - at::minimum(corner(a, -0.5), corner(b, -0.5));
  const Tensor union_volume = (volumes_of(a) + volumes_of(b)) / (1 + ious);
  return ious - (1 - union_volume / enclosing.prod(-1).clamp_min(kTiny));
}

}  // namespace

Tensor box_ious(const Tensor& a, const Tensor& b, Overlap overlap) {
  check_boxes("box_ious", a);
  check_boxes("box_ious", b);
  const std::vector<Box> columns = as_boxes(b);
  const Tensor ious = at::empty({a.size(0), b.size(0)}, at::kDouble);
  for (double* next = ious.data_ptr<double>(); const Box& row : as_boxes(a)) {
    for (const Box& column : columns) *next++ = iou(row, column, overlap);
  }
  return ious.to(a.device());
}

Tensor box_gious(const Tensor& a, const Tensor& b) {
  return gious_from(box_ious(a, b, Overlap::kVolume), a.detach().to(at::kDouble).unsqueeze(1),
                    b.detach().to(at::kDouble));
}

Tensor paired_gious(const Tensor& a, const Tensor& b) {
  check_boxes("paired_gious", a);
  if (a.sizes() != b.sizes())
    throw Error("paired_gious: both must be [P, 7], but are {} and {}", a.sizes(), b.sizes());
  const Tensor first = a.to(at::kDouble);
  const Tensor second = b.to(at::kDouble);
  const auto face = [](const Tensor& boxes, double side) {
    return boxes.select(1, 2) + side * boxes.select(1, 5);
  };
  const Tensor height = at::minimum(face(first, 0.5), face(second, 0.5)) -
                        at::maximum(face(first, -0.5), face(second, -0.5));
  const Tensor intersection = bev_intersection(first, second) * height.clamp_min(0);
  const Tensor union_volume = volumes_of(first) + volumes_of(second) - intersection;
  return gious_from(intersection / union_volume.clamp_min(kTiny), first, second).type_as(a);
}

Tensor axis_aligned_boxes(const Tensor& boxes) {
  const Tensor c = yaws_of(boxes).cos().abs();
  const Tensor s = yaws_of(boxes).sin().abs();
  const auto size = sizes_of(boxes).unbind(-1);
  return boxes_of(centres_of(boxes),
                  at::stack({c * size[0] + s * size[1], s * size[0] + c * size[1], size[2]}, -1),
                  at::zeros_like(c));
}

Tensor suppress(const Tensor& boxes, const Tensor& scores, const Tensor& groups,
                double iou_threshold, Overlap overlap) {
  check_boxes("suppress", boxes);
  if (scores.sizes() != at::IntArrayRef{boxes.size(0)} || groups.sizes() != scores.sizes())
    throw Error("suppress: scores and groups must be [{}], but are {} and {}", boxes.size(0),
                scores.sizes(), groups.sizes());
  const std::vector<Box> candidates = as_boxes(boxes);
  const Tensor order = scores.cpu().argsort(/*stable=*/true, 0, /*descending=*/true);
  const Tensor cpu_groups = groups.cpu().contiguous();
  const auto group = elements<int64_t>(cpu_groups);
  std::vector<int64_t> kept;
  BoxIndex index(BoxIndex::cell_size_for(boxes));
  for (const int64_t row : elements<int64_t>(order)) {
    const auto suppresses = [&](int64_t better) {
      return group[better] == group[row] &&
             iou(candidates[row], candidates[better], overlap) > iou_threshold;
    };
    if (std::ranges::none_of(index.near(candidates[row]), suppresses))
      index.add(candidates[row], kept.emplace_back(row));
  }
  return at::tensor(kept, groups.options());
}

Tensor points_in_boxes(const Tensor& xyz, const Tensor& boxes) {
  check_boxes("points_in_boxes", boxes);
  if (xyz.dim() != 2 || xyz.size(1) != 3 || xyz.scalar_type() != at::kFloat)
    throw Error("points_in_boxes: xyz must be float32 [N, 3], but is {}", xyz.sizes());
  const Tensor points = xyz.detach().cpu().contiguous();
  const auto values = elements<float>(points);
  const Tensor inside = at::empty({boxes.size(0), xyz.size(0)}, at::kBool);
  for (bool* next = inside.data_ptr<bool>(); const Box& box : as_boxes(boxes)) {
    const auto contains = box.interior();
    for (size_t i = 0; i < values.size(); i += 3)
      *next++ = contains({values[i], values[i + 1], values[i + 2]});
  }
  return inside.to(xyz.device());
}

}  // namespace pointveil::ops
