#include "pointveil/metrics/part_iou.h"

namespace pointveil {

void PartIou::add(int64_t category, std::span<const int64_t> parts, const Tensor& truth,
                  const Tensor& predicted) {
  double sum = 0;
  for (const int64_t part : parts) {
    const Tensor in_truth = truth == part;
    const Tensor in_prediction = (predicted == part) & (truth != -1);
    const auto in_union = (in_truth | in_prediction).sum().item<double>();
    sum += in_union == 0 ? 1 : (in_truth & in_prediction).sum().item<double>() / in_union;
  }
  tallies_[category].sum += 100 * sum / static_cast<double>(parts.size());
  ++tallies_[category].shapes;
}

int64_t PartIou::shapes_of(int64_t category) const {
  return tallies_.contains(category) ? std::llround(tallies_.at(category).shapes) : 0;
}

std::optional<double> PartIou::iou_of(int64_t category) const {
  if (!tallies_.contains(category)) return std::nullopt;
  return tallies_.at(category).sum / tallies_.at(category).shapes;
}

double PartIou::instance_miou() const {
  Tally all;
  for (const auto& entry : tallies_)
    all = {all.sum + entry.second.sum, all.shapes + entry.second.shapes};
  return all.sum / all.shapes;
}

double PartIou::class_miou() const {
  double sum = 0;
  for (const auto& entry : tallies_) sum += entry.second.sum / entry.second.shapes;
  return sum / static_cast<double>(tallies_.size());
}

}  // namespace pointveil
