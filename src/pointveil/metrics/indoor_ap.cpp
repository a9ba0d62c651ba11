#include "pointveil/metrics/indoor_ap.h"

#include "pointveil/ops/boxes.h"

namespace pointveil {

void IndoorAp::add(const Tensor& truth, const Tensor& found, const Tensor& scores) {
  const Tensor ious = ops::box_ious(found, truth, ops::Overlap::kVolume);
  const auto [best, rows] = at::constant_pad_nd(ious, {0, 1}).max(1);
  const Tensor exact = scores.to(at::kDouble).contiguous();
  for (size_t i = 0; const double score : elements<double>(exact)) {
    claims_.push_back({score, elements<double>(best)[i], truths_ + elements<int64_t>(rows)[i]});
    ++i;
  }
  truths_ += truth.size(0);
}

std::vector<bool> IndoorAp::verdicts(double least) const {
  std::vector<Claim> ranked = claims_;
  std::ranges::stable_sort(ranked, std::greater(), &Claim::score);
  std::vector<bool> taken(truths_);
  std::vector<bool> right;
  for (const Claim& claim : ranked) {
    right.push_back(claim.iou > least && !taken[claim.truth]);
    if (right.back()) taken[claim.truth] = true;
  }
  return right;
}

std::optional<double> IndoorAp::at(double least) const {
  if (truths_ == 0) return std::nullopt;
  const std::vector<bool> right = verdicts(least);
  auto found = static_cast<double>(std::ranges::count(right, true));
  double precision = 0;  // the best at this recall or any higher
  double area = 0;
  for (size_t claimed = right.size(); claimed > 0; --claimed) {
    if (!right[claimed - 1]) continue;
    precision = std::max(precision, found-- / static_cast<double>(claimed));
    area += precision;
  }
  return 100 * area / static_cast<double>(truths_);
}

std::optional<double> IndoorAp::recall_at(double least) const {
  if (truths_ == 0) return std::nullopt;
  return 100 * static_cast<double>(std::ranges::count(verdicts(least), true)) /
         static_cast<double>(truths_);
}

}  // namespace pointveil
