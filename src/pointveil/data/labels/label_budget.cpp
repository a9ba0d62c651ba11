#include "pointveil/data/labels/label_budget.h"

#include <algorithm>
#include <cmath>
#include <queue>
#include <regex>

#include "pointveil/core/error.h"
#include "pointveil/core/text.h"

namespace pointveil::data {

LabelBudget LabelBudget::parse(std::string_view text) {
  static const std::regex pattern(R"( *(?:([\d.]{1,20}) *%|(\d{1,9}) */ *(class|scene)|all) *)");
  const std::string lower = lower_case(text);
  if (std::smatch parts; lower.size() < 100 && std::regex_match(lower, parts, pattern)) {
    const double amount = number_in<double>(parts.str(1) + parts.str(2)).value_or(0);
    if (parts[2].matched && amount > 0)
      return {parts[3] == "class" ? Kind::kPerClass : Kind::kPerScene, amount};
    if (parts[1].matched && amount >= 1e-4 && amount < 100) return {Kind::kShare, amount};
    if (!parts[2].matched && (!parts[1].matched || amount == 100)) return {};
  }
  if (std::error_code no; is_regular_file(Path(text), no))
    return {Kind::kListed, 0, canonical(Path(text))};
  throw UsageError(
      "--labels must be above 0 and look like 10%, 10/class, 100/scene or all, or name a list, but "
      "is {}",
      excerpt(text));
}

std::string LabelBudget::text() const {
  if (kind == Kind::kAll) return "all";
  if (kind == Kind::kListed) return list.string();
  if (kind == Kind::kShare) return fmt::format("{}%", amount);
  return fmt::format("{:.0f}/{}", amount, kind == Kind::kPerClass ? "class" : "scene");
}

int64_t LabelBudget::share_of(int64_t count) const {
  return std::clamp<int64_t>(std::llround(amount / 100 * static_cast<double>(count)),
                             std::min<int64_t>(1, count), count);
}

LabelSelection::LabelSelection(const LabelBudget& budget,
                               const std::function<void(const Offer&)>& enumerate)
    : per_scene_(budget.kind == LabelBudget::Kind::kPerScene) {
  if (budget.kind == LabelBudget::Kind::kAll) return;
  const bool is_share = budget.kind == LabelBudget::Kind::kShare;
  std::vector<std::priority_queue<decltype(Candidate::key)>> lowest;
  enumerate([&](const Candidate& label) {
    lowest.resize(std::max(lowest.size(), group_of(label) + 1));
    auto& keys = lowest[group_of(label)];
    keys.push(label.key);
    if (!is_share && static_cast<double>(keys.size()) > budget.amount) keys.pop();
  });
  for (auto& keys : lowest) {
    for (const int64_t kept = budget.share_of(std::ssize(keys));
         is_share && std::ssize(keys) > kept;)
      keys.pop();
    max_keys_.push_back(keys.empty() ? decltype(Candidate::key)() : keys.top());
  }
}

}  // namespace pointveil::data
