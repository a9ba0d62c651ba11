#include "pointveil/metrics/waymo_ap.h"

#include <numbers>

#include "pointveil/ops/assignment.h"

namespace pointveil {
namespace {

/// The (found, true) pairs whose `ious` have the greatest sum. An IoU of 0 is no pair.
std::vector<std::pair<int64_t, int64_t>> best_pairs(const Tensor& ious) {
  const Tensor rows = ious.gt(0).any(1).nonzero().flatten();
  const Tensor columns = ious.gt(0).any(0).nonzero().flatten();
  const int64_t spare = std::max<int64_t>(0, rows.size(0) - columns.size(0));
  const Tensor gains =
      at::constant_pad_nd(ious.index_select(0, rows).index_select(1, columns), {0, spare});
  const Tensor chosen = ops::cheapest_assignment(-gains.unsqueeze(0));
  std::vector<std::pair<int64_t, int64_t>> pairs;
  for (int64_t i = 0; const int64_t column : elements<int64_t>(chosen)) {
    if (gains.accessor<double, 2>()[i][column] > 0)
      pairs.emplace_back(elements<int64_t>(rows)[i], elements<int64_t>(columns)[column]);
    ++i;
  }
  return pairs;
}

/// Under the best precision at each recall or any higher. Gaps in recall are crossed in steps of
/// 0.05 at the lower precision, so that few cut-offs do not flatter a model.
double area_under(std::map<double, double, std::greater<>> precisions) {
  constexpr double kWidestGap = 0.05;
  precisions[0] = 0;
  auto [recall, precision] = std::pair<double, double>(*precisions.begin());
  double area = 0;
  for (const auto& [next_recall, next_precision] : precisions) {
    for (; recall - next_recall > kWidestGap + 1e-6; recall -= kWidestGap)
      area += kWidestGap * precision;
    const double raised = std::max(precision, next_precision);
    area += (recall - next_recall) * (precision + raised) / 2;
    recall = next_recall;
    precision = raised;
  }
  return 100 * area;
}

}  // namespace

void WaymoAp::add(const std::vector<Object>& truth, const Tensor& found, const Tensor& scores) {
  std::vector<Box> boxes;
  std::vector<Box> neutral;
  std::vector<bool> is_easy;
  for (const Object& object : truth) {
    if (object.points == 0) continue;
    (object.neutral ? neutral : boxes).push_back(object.box);
    if (!object.neutral) is_easy.push_back(difficulty_of(object) == 1);
  }
  const int64_t easy = std::ranges::count(is_easy, true);
  objects_ = {objects_[0] + easy, objects_[1] + std::ssize(boxes)};

  const auto [ranked_scores, order] =
      scores.to(at::kFloat).sort(/*stable=*/true, 0, /*descending=*/true);
  const Tensor ranked = gather_rows(found, order);
  const std::vector<Box> claims = as_boxes(ranked);
  const Tensor ious = ops::box_ious(ranked, as_tensor(boxes), overlap_);
  const Tensor admissible = ious * (ious >= least_);
  const Tensor excused = (ops::box_ious(ranked, as_tensor(neutral), overlap_) >= least_).any(1);
  const Tensor can_match = admissible.gt(0).any(1);

  std::vector<std::pair<int64_t, int64_t>> pairs;
  int64_t passing = 0;
  double liable = 0;  // the passing boxes that are wrong unless they match
  for (size_t cutoff = kCutoffs; cutoff-- > 0;) {
    bool changed = false;
    for (; passing < std::ssize(claims) &&
           elements<float>(ranked_scores)[passing] >= static_cast<float>(cutoff) / 100;
         ++passing) {
      changed = changed || elements<bool>(can_match)[passing];
      liable += elements<bool>(excused)[passing] ? 0 : 1;
    }
    if (changed) pairs = best_pairs(admissible.slice(0, 0, passing));

    Counts& counts = counts_[cutoff];
    counts.wrong += liable;
    counts.missed[0] += static_cast<double>(easy);
    counts.missed[1] += static_cast<double>(boxes.size() - pairs.size());
    for (const auto& [claim, object] : pairs) {
      counts.right += 1;
      counts.wrong -= elements<bool>(excused)[claim] ? 0 : 1;
      counts.missed[0] -= is_easy[object] ? 1 : 0;
      counts.headings +=
          1 - std::abs(wrapped_angle(claims[claim].yaw - boxes[object].yaw)) / std::numbers::pi;
    }
  }
}

std::optional<WaymoAp::Result> WaymoAp::at_level(int64_t level) const {
  if (objects_.at(level - 1) == 0) return std::nullopt;
  const auto area = [&](double Counts::* credit) {
    std::map<double, double, std::greater<>> precisions;
    for (const Counts& counts : counts_) {
      if (counts.right == 0) continue;
      double& best = precisions[counts.right / (counts.right + counts.missed[level - 1])];
      best = std::max(best, counts.*credit / (counts.right + counts.wrong));
    }
    return area_under(precisions);
  };
  return Result{area(&Counts::right), area(&Counts::headings)};
}

}  // namespace pointveil
