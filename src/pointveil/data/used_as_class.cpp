#include "pointveil/data/used_as_class.h"

namespace pointveil::data {
namespace {

constexpr size_t kSamplesOfCodes = 1000;

}  // namespace

bool is_used_as_class(int64_t code, const Scan& scan, const CodeBook& book) {
  constexpr double kLeastShare = 0.1;
  constexpr double kLeastBordering = 0.05;
  const ScanSummary& summary = scan.summary;
  const auto is_labelled = [&](int64_t other) {
    return book.meaning_of(other, summary.facts) == Meaning::kClass;
  };
  double own = 0;
  double labelled = 0;
  for (const auto& [other, count] : summary.codes) {
    if (other == code) own += static_cast<double>(count);
    if (is_labelled(other)) labelled += static_cast<double>(count);
  }
  if (std::min(own, labelled) < kLeastShare * static_cast<double>(summary.usable)) return false;

  const double reach = 3 * scan.stats().spacing;
  double samples = 0;
  double bordering = 0;
  double touching = 0;
  scan.store->for_each_sample(kSamplesOfCodes, [&](const io::ScanPoint& sample) {
    if (sample.code != code) return;
    double least_step = INFINITY;
    scan.store->for_each_in(Area::around(sample.xyz, reach), [&](const io::ScanPoint& point) {
      if (is_labelled(point.code))
        least_step = std::min(least_step, std::abs(point.xyz[2] - sample.xyz[2]));
    });
    ++samples;
    bordering += std::isfinite(least_step) ? 1 : 0;
    touching += least_step < reach / 3 ? 1 : 0;
  });
  return bordering > kLeastBordering * samples && 2 * touching < bordering;
}

bool lies_on_ground(int64_t code, const Scan& scan) {
  const double reach = 4 * scan.stats().spacing;
  int64_t balance = 0;
  scan.store->for_each_sample(kSamplesOfCodes, [&](const io::ScanPoint& sample) {
    if (sample.code != code) return;
    bool is_raised = false;
    scan.store->for_each_in(Area::around(sample.xyz, reach), [&](const io::ScanPoint& point) {
      is_raised = is_raised || (point.code != code && point.xyz[2] < sample.xyz[2] - reach);
    });
    balance += is_raised ? -1 : 1;
  });
  return balance >= 0;
}

}  // namespace pointveil::data
