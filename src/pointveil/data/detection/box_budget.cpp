#include "pointveil/data/detection/box_budget.h"

#include "pointveil/core/hash.h"

namespace pointveil::data {
namespace {

bool is_background(const TrainingFrame& source) {
  return std::ranges::all_of(source.classes, [](int64_t row) { return row < 0; });
}

}  // namespace

void limit_boxes(std::vector<TrainingFrame>& frames, const LabelBudget& limit, int64_t seed) {
  using Kind = LabelBudget::Kind;
  if (limit.kind == Kind::kAll) return;
  const auto lot_of = [&](const TrainingFrame& source) {
    return source.frame.scan.summary.lot(seed);
  };
  if (limit.kind == Kind::kShare) {
    std::ranges::stable_sort(frames, {}, lot_of);
    // At least one has something to learn.
    const auto first = std::ranges::find_if_not(frames, is_background);
    if (first != frames.end()) std::rotate(frames.begin(), first, first + 1);
    frames.resize(limit.share_of(std::ssize(frames)));
    return;
  }
  // By class, whole frames are drawn one after the other, so that few objects become background.
  std::map<int64_t, std::vector<std::tuple<uint64_t, uint64_t, int64_t*>>> groups;
  for (int64_t place = 0; TrainingFrame& source : frames) {
    for (uint64_t i = 0; i < source.classes.size(); ++i) {
      int64_t& row = source.classes[i];
      if (row < 0) continue;
      groups[limit.kind == Kind::kPerScene ? place : row].emplace_back(
          lot_of(source), hash_combine(lot_of(source), i), &row);
    }
    ++place;
  }
  for (auto& [group, members] : groups) {
    std::ranges::sort(members);
    for (auto i = static_cast<size_t>(limit.amount); i < members.size(); ++i)
      *std::get<2>(members[i]) = -1;
  }
  if (limit.kind == Kind::kPerClass) std::erase_if(frames, is_background);
}

void limit_boxes(std::vector<TrainingFrame>& frames, const LabelList& list) {
  const auto listed = [&](const TrainingFrame& source) {
    return list.of(source.frame.scan.name, source.frame.scan.path);
  };
  if (std::ranges::none_of(frames, listed))
    throw UsageError("{} names no scene of the training split", list.name);
  if (!list.scenes.begin()->second) {
    std::erase_if(frames, std::not_fn(listed));
    return;
  }
  for (TrainingFrame& source : frames) {
    if (listed(source) == nullptr) continue;
    const std::vector<int64_t>& rows = listed(source)->value();
    if (!rows.empty() && rows.back() >= std::ssize(source.classes)) {
      throw Error("{} labels box {} of {}, which has {}", list.name, rows.back(),
                  source.frame.scan.path.string(), source.classes.size());
    }
    for (int64_t i = 0; i < std::ssize(source.classes); ++i) {
      if (!std::ranges::binary_search(rows, i)) source.classes[i] = -1;
    }
  }
}

std::vector<ScanSource> at_even_steps(const std::vector<ScanSource>& frames,
                                      const LabelBudget& share) {
  std::vector<ScanSource> chosen;
  for (size_t place = 0; place < frames.size();) {
    chosen.push_back(frames[place]);
    place = static_cast<size_t>(static_cast<double>(100 * chosen.size()) / share.amount);
  }
  return chosen;
}

}  // namespace pointveil::data
