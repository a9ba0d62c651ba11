#include "pointveil/data/scenes/training_labels.h"

#include "pointveil/core/hash.h"

namespace pointveil::data {

LabelSelection::Candidate TrainingLabels::candidate(size_t scan, const io::ScanPoint& point,
                                                    int64_t row) const {
  if (samples_scans_) return {scan, 0, {scan_keys_[scan], 0}};
  return {scan, row, {hash_combine(scan_keys_[scan], point.row), 0}};
}

void TrainingLabels::limit_to(const LabelBudget& budget, std::span<const Scan> scans,
                              int64_t seed) {
  samples_scans_ = budget.kind == LabelBudget::Kind::kShare;
  for (const Scan& scan : scans) scan_keys_.push_back(scan.summary.sampling_key(seed));
  selection_ = {budget, [&](const LabelSelection::Offer& offer) {
                  for (size_t scan = 0; scan < scans.size(); ++scan) {
                    for (const io::ScanPoint& point : scans[scan].store->points()) {
                      const int64_t row = of(scan, point);
                      if (row >= 0) offer(candidate(scan, point, row));
                      if (row >= 0 && samples_scans_) break;
                    }
                    scans[scan].store->release();
                  }
                }};
}

void TrainingLabels::limit_to(const LabelList& list, std::span<const Scan> scans) {
  for (const Scan& scan : scans) {
    const LabelList::Rows* found = list.of(scan.name, scan.path);
    const auto& rows = listed_.emplace_back(found == nullptr ? std::vector<int64_t>() : *found);
    if (rows && !rows->empty() && rows->back() >= scan.summary.facts.points) {
      throw Error("{} labels point {} of {}, which has {}", list.name, rows->back(),
                  scan.path.string(), scan.summary.facts.points);
    }
  }
}

int64_t TrainingLabels::of(size_t scan, const io::ScanPoint& point) const {
  int64_t row = label_map_.class_index_of(point.code);
  if (const auto label = std::ranges::find(partial_, point.code, &PartialLabel::code);
      label != partial_.end())
    row = std::ssize(classes()) + (label - partial_.begin());
  if (row < 0 || held_out_.holds(point.xyz)) return -1;
  if (!listed_.empty() && listed_[scan] && !std::ranges::binary_search(*listed_[scan], point.row))
    return -1;
  return selection_.keeps_all() || selection_.keeps(candidate(scan, point, row)) ? row : -1;
}

std::vector<int64_t> TrainingLabels::counts(std::span<const Scan> scans) const {
  std::vector<int64_t> found(size());
  for (size_t number = 0; const Scan& scan : scans)
    std::ranges::transform(found, counts_in(number++, scan), found.begin(), std::plus());
  return found;
}

std::vector<int64_t> TrainingLabels::counts_in(size_t number, const Scan& scan) const {
  std::vector<int64_t> found(size());
  scan.store->for_each([&](const io::ScanPoint& point) {
    if (const int64_t row = of(number, point); row >= 0) ++found[row];
  });
  return found;
}

}  // namespace pointveil::data
