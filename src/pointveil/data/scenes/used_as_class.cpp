#include "pointveil/data/scenes/used_as_class.h"

namespace pointveil::data {
namespace {

constexpr size_t kCodeSamples = 1000;

}  // namespace

bool is_used_as_class(int64_t code, const Scan& scan, const LabelMap& label_map) {
  constexpr double kMinFraction = 0.1;
  constexpr int64_t kMinPairs = 30;
  const ScanSummary& summary = scan.summary;
  const auto is_labelled = [&](int64_t other) {
    return label_map.meaning_of(other, summary.facts) == Meaning::kClass;
  };
  double with_code = 0;
  double labelled = 0;
  for (const auto& [other, count] : summary.codes) {
    if (other == code) with_code += static_cast<double>(count);
    if (is_labelled(other)) labelled += static_cast<double>(count);
  }
  if (std::min(with_code, labelled) < kMinFraction * static_cast<double>(summary.usable))
    return false;

  // Horizontal neighbour pairs, and those with a height step, by how many of the two have `code`.
  const double spacing = scan.stats().spacing;
  std::array<int64_t, 3> pairs{};
  std::array<int64_t, 3> stepped{};
  scan.store->for_each_sample(4 * kCodeSamples, [&](const io::ScanPoint& sample) {
    if (sample.code != code && !is_labelled(sample.code)) return;
    scan.store->for_each_in(Area::around(sample.xyz, spacing), [&](const io::ScanPoint& point) {
      if (point.row == sample.row || (point.code != code && !is_labelled(point.code))) return;
      const size_t kind = (sample.code == code ? 1 : 0) + (point.code == code ? 1 : 0);
      ++pairs[kind];
      stepped[kind] += std::abs(point.xyz[2] - sample.xyz[2]) > spacing ? 1 : 0;
    });
  });
  const auto step_rate = [&](size_t kind) {
    return static_cast<double>(stepped[kind]) /
           static_cast<double>(std::max<int64_t>(1, pairs[kind]));
  };
  return pairs[1] >= kMinPairs &&
         step_rate(1) > std::max(0.7, std::min(step_rate(0), step_rate(2)) + 0.4);
}

bool lies_on_ground(int64_t code, const Scan& scan) {
  const double radius = 4 * scan.stats().spacing;
  int64_t votes = 0;
  scan.store->for_each_sample(kCodeSamples, [&](const io::ScanPoint& sample) {
    if (sample.code != code) return;
    bool is_raised = false;
    scan.store->for_each_in(Area::around(sample.xyz, radius), [&](const io::ScanPoint& point) {
      is_raised = is_raised || (point.code != code && point.xyz[2] < sample.xyz[2] - radius);
    });
    votes += is_raised ? -1 : 1;
  });
  return votes >= 0;
}

}  // namespace pointveil::data
