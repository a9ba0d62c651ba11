#include "pointveil/metrics/waymo_ap.h"

#include <numbers>

#include "pointveil/ops/assignment.h"

namespace pointveil {
namespace {

/// Hungarian matching: the (predicted, ground truth) pairs whose `ious` have the greatest sum.
/// Boxes with an IoU of 0 are never paired.
std::vector<std::pair<int64_t, int64_t>> best_pairs(const Tensor& ious) {
  const Tensor rows = ious.gt(0).any(1).nonzero().flatten();
  const Tensor columns = ious.gt(0).any(0).nonzero().flatten();
  const int64_t padding = std::max<int64_t>(0, rows.size(0) - columns.size(0));
  const Tensor gains =
      at::constant_pad_nd(ious.index_select(0, rows).index_select(1, columns), {0, padding});
  const Tensor assigned = ops::cheapest_assignment(-gains.unsqueeze(0));
  std::vector<std::pair<int64_t, int64_t>> pairs;
  for (int64_t i = 0; const int64_t column : elements<int64_t>(assigned)) {
    if (gains.accessor<double, 2>()[i][column] > 0)
      pairs.emplace_back(elements<int64_t>(rows)[i], elements<int64_t>(columns)[column]);
    ++i;
  }
  return pairs;
}

/// The area under the interpolated precision-recall curve. Gaps in recall are crossed in steps of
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

void WaymoAp::add(const std::vector<Object>& truth, const Tensor& predicted, const Tensor& scores) {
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
  const Tensor ranked = gather_rows(predicted, order);
  const std::vector<Box> predictions = as_boxes(ranked);
  const Tensor ious = ops::box_ious(ranked, as_tensor(boxes), overlap_);
  const Tensor admissible = ious * (ious >= min_iou_);
  const Tensor on_neutral =
      (ops::box_ious(ranked, as_tensor(neutral), overlap_) >= min_iou_).any(1);
  const Tensor can_match = admissible.gt(0).any(1);

  std::vector<std::pair<int64_t, int64_t>> pairs;
  int64_t passing = 0;
  double counted = 0;  // the passing boxes that are false positives unless they match
  for (size_t cutoff = kCutoffs; cutoff-- > 0;) {
    bool changed = false;
    for (; passing < std::ssize(predictions) &&
           elements<float>(ranked_scores)[passing] >= static_cast<float>(cutoff) / 100;
         ++passing) {
      changed = changed || elements<bool>(can_match)[passing];
      counted += elements<bool>(on_neutral)[passing] ? 0 : 1;
    }
    if (changed) pairs = best_pairs(admissible.slice(0, 0, passing));

    Counts& counts = counts_[cutoff];
    counts.false_positives += counted;
    counts.false_negatives[0] += static_cast<double>(easy);
    counts.false_negatives[1] += static_cast<double>(boxes.size() - pairs.size());
    for (const auto& [prediction, object] : pairs) {
      counts.true_positives += 1;
      counts.false_positives -= elements<bool>(on_neutral)[prediction] ? 0 : 1;
      counts.false_negatives[0] -= is_easy[object] ? 1 : 0;
      counts.headings +=
          1 - std::abs(wrapped_angle(predictions[prediction].yaw - boxes[object].yaw)) /
                  std::numbers::pi;
    }
  }
}

std::optional<WaymoAp::Result> WaymoAp::at_level(int64_t level) const {
  if (objects_.at(level - 1) == 0) return std::nullopt;
  const auto area = [&](double Counts::* credit) {
    std::map<double, double, std::greater<>> precisions;
    for (const Counts& counts : counts_) {
      if (counts.true_positives == 0) continue;
      double& best = precisions[counts.true_positives /
                                (counts.true_positives + counts.false_negatives[level - 1])];
      best = std::max(best, counts.*credit / (counts.true_positives + counts.false_positives));
    }
    return area_under(precisions);
  };
  return Result{area(&Counts::true_positives), area(&Counts::headings)};
}

}  // namespace pointveil
