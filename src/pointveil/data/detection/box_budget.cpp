#include "pointveil/data/detection/box_budget.h"

#include "pointveil/core/hash.h"

namespace pointveil::data {
namespace {

bool is_background(const TrainingFrame& source) {
  return std::ranges::all_of(source.classes, [](int64_t row) { return row < 0; });
}

}  // namespace

void limit_boxes(std::vector<TrainingFrame>& frames, const LabelBudget& budget, int64_t seed) {
  using Kind = LabelBudget::Kind;
  if (budget.kind == Kind::kAll) return;
  const auto key_of = [&](const TrainingFrame& source) {
    return source.frame.scan.summary.sampling_key(seed);
  };
  if (budget.kind == Kind::kShare) {
    std::ranges::stable_sort(frames, {}, key_of);
    // At least one frame with a box must stay.
    const auto first = std::ranges::find_if_not(frames, is_background);
    if (first != frames.end()) std::rotate(frames.begin(), first, first + 1);
    frames.resize(budget.share_of(std::ssize(frames)));
    return;
  }
  // The key orders the boxes by frame first, so that a class is taken from whole frames and few
  // objects become background.
  const auto for_each_box = [&](const auto& visit) {
    for (size_t scene = 0; scene < frames.size(); ++scene) {
      const uint64_t key = key_of(frames[scene]);
      for (uint64_t i = 0; int64_t& row : frames[scene].classes) {
        if (row >= 0)
          visit(LabelSelection::Candidate{scene, row, {key, hash_combine(key, i), scene}}, row);
        ++i;
      }
    }
  };
  const LabelSelection selection(budget, [&](const LabelSelection::Offer& offer) {
    for_each_box([&](const auto& box, int64_t& /*row*/) { offer(box); });
  });
  for_each_box([&](const auto& box, int64_t& row) { row = selection.keeps(box) ? row : -1; });
  if (budget.kind == Kind::kPerClass) std::erase_if(frames, is_background);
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
