#include "pointveil/metrics/confusion.h"

#include <numeric>

#include "pointveil/core/error.h"

namespace pointveil {
namespace {

double percent(int64_t part, int64_t whole) {
  return 100 * static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

Confusion& Confusion::operator+=(const Confusion& other) {
  if (other.counts_.size() != counts_.size()) {
    throw Error("cannot add confusion matrices of {} and {} classes", counts_.size(),
                other.counts_.size());
  }
  for (size_t truth = 0; truth < counts_.size(); ++truth) {
    for (size_t predicted = 0; predicted < counts_.size(); ++predicted) {
      counts_[truth][predicted] += other.counts_[truth][predicted];
    }
    ruled_out_[truth] += other.ruled_out_[truth];
  }
  return *this;
}

int64_t Confusion::support(int64_t truth) const {
  return std::reduce(counts_.at(truth).begin(), counts_.at(truth).end());
}

int64_t Confusion::predictions(int64_t row) const {
  int64_t count = ruled_out_.at(row);
  for (const auto& of_truth : counts_) count += of_truth.at(row);
  return count;
}

double Confusion::accuracy() const {
  int64_t correct = 0;
  int64_t all = 0;
  for (int64_t truth = 0; truth < std::ssize(counts_); ++truth) {
    correct += counts_[truth][truth];
    all += support(truth);
  }
  return all == 0 ? 0 : percent(correct, all);
}

std::optional<double> Confusion::iou_of(int64_t row) const {
  const int64_t in_union = support(row) + predictions(row) - counts_[row][row];
  if (in_union == 0) return std::nullopt;
  return percent(counts_[row][row], in_union);
}

std::optional<double> Confusion::accuracy_of(int64_t truth) const {
  if (support(truth) == 0) return std::nullopt;
  return percent(counts_[truth][truth], support(truth));
}

}  // namespace pointveil
