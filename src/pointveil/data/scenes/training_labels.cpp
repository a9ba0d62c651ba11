#include "pointveil/data/scenes/training_labels.h"

#include <queue>

#include "pointveil/core/hash.h"

namespace pointveil::data {

uint64_t TrainingLabels::lot_of(size_t scan, const io::ScanPoint& point) const {
  return limit_.kind == LabelBudget::Kind::kShare ? scan_lots_[scan]
                                                  : hash_combine(scan_lots_[scan], point.row);
}

size_t TrainingLabels::group_of(size_t scan, int64_t row) const {
  return limit_.kind == LabelBudget::Kind::kPerScene   ? scan
         : limit_.kind == LabelBudget::Kind::kPerClass ? row
                                                       : 0;
}

void TrainingLabels::limit_to(const LabelBudget& limit, std::span<const Scan> scans, int64_t seed) {
  if (limit.kind == LabelBudget::Kind::kAll) return;
  limit_ = limit;
  for (const Scan& scan : scans) scan_lots_.push_back(scan.summary.lot(seed));

  const bool whole_scans = limit.kind == LabelBudget::Kind::kShare;
  std::vector<std::priority_queue<uint64_t>> lowest(
      std::max(scans.size(), label_map_.classes.size()));
  for (size_t scan = 0; scan < scans.size(); ++scan) {
    for (const io::ScanPoint& point : scans[scan].store->points()) {
      const int64_t row = of(scan, point);
      if (row < 0) continue;
      auto& lots = lowest[group_of(scan, row)];
      lots.push(lot_of(scan, point));
      if (whole_scans) break;
      if (static_cast<double>(lots.size()) > limit.amount) lots.pop();
    }
    scans[scan].store->release();
  }
  if (whole_scans) {
    for (const int64_t kept = limit.share_of(std::ssize(lowest[0])); std::ssize(lowest[0]) > kept;)
      lowest[0].pop();
  }
  for (const auto& lots : lowest) cuts_.push_back(lots.empty() ? 0 : lots.top());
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
  const int64_t row = label_map_.row_of(point.code);
  if (row < 0 || held_out_.holds(point.xyz)) return -1;
  if (!listed_.empty() && listed_[scan] && !std::ranges::binary_search(*listed_[scan], point.row))
    return -1;
  return cuts_.empty() || lot_of(scan, point) <= cuts_[group_of(scan, row)] ? row : -1;
}

std::vector<int64_t> TrainingLabels::counts(std::span<const Scan> scans) const {
  std::vector<int64_t> found(label_map_.classes.size());
  for (size_t number = 0; const Scan& scan : scans)
    std::ranges::transform(found, counts_in(number++, scan), found.begin(), std::plus());
  return found;
}

std::vector<int64_t> TrainingLabels::counts_in(size_t number, const Scan& scan) const {
  std::vector<int64_t> found(label_map_.classes.size());
  scan.store->for_each([&](const io::ScanPoint& point) {
    if (const int64_t row = of(number, point); row >= 0) ++found[row];
  });
  return found;
}

}  // namespace pointveil::data
