#include "pointveil/metrics/indoor_ap.h"

#include "pointveil/ops/boxes.h"

namespace pointveil {

void IndoorAp::add(const Tensor& truth, const Tensor& predicted, const Tensor& scores) {
  const Tensor ious = ops::box_ious(predicted, truth, ops::Overlap::kVolume);
  const auto [best, rows] = at::constant_pad_nd(ious, {0, 1}).max(1);
  const Tensor exact = scores.to(at::kDouble).contiguous();
  for (size_t i = 0; const double score : elements<double>(exact)) {
    predictions_.push_back(
        {score, elements<double>(best)[i], truth_count_ + elements<int64_t>(rows)[i]});
    ++i;
  }
  truth_count_ += truth.size(0);
}

std::vector<bool> IndoorAp::true_positives(double min_iou) const {
  std::vector<ScoredBox> ranked = predictions_;
  std::ranges::stable_sort(ranked, std::greater(), &ScoredBox::score);
  std::vector<bool> matched(truth_count_);
  std::vector<bool> is_hit;
  for (const ScoredBox& box : ranked) {
    is_hit.push_back(box.iou > min_iou && !matched[box.truth]);
    if (is_hit.back()) matched[box.truth] = true;
  }
  return is_hit;
}

std::optional<double> IndoorAp::at(double min_iou) const {
  if (truth_count_ == 0) return std::nullopt;
  const std::vector<bool> is_hit = true_positives(min_iou);
  auto hits = static_cast<double>(std::ranges::count(is_hit, true));
  double precision = 0;  // the best at this recall or any higher
  double area = 0;
  for (size_t rank = is_hit.size(); rank > 0; --rank) {
    if (!is_hit[rank - 1]) continue;
    precision = std::max(precision, hits-- / static_cast<double>(rank));
    area += precision;
  }
  return 100 * area / static_cast<double>(truth_count_);
}

std::optional<double> IndoorAp::recall_at(double min_iou) const {
  if (truth_count_ == 0) return std::nullopt;
  return 100 * static_cast<double>(std::ranges::count(true_positives(min_iou), true)) /
         static_cast<double>(truth_count_);
}

}  // namespace pointveil
