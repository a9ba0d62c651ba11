#include "pointveil/io/ground_truth.h"

#include <regex>

#include "pointveil/core/text.h"
#include "pointveil/io/column_map.h"

namespace pointveil::io {
namespace {

/// The columns of numbers whose plain names match, from the highest number in the name down. The
/// pattern's first group is that number.
std::vector<size_t> numbered_columns(const Table& table, const std::regex& pattern) {
  std::multimap<int64_t, size_t, std::greater<>> by_number;
  for (size_t place = 0; place < table.columns.size(); ++place) {
    const std::string name = plain_name(table.columns[place].name.substr(0, 100));
    if (std::smatch parts;
        !table.columns[place].is_text() && std::regex_match(name, parts, pattern))
      by_number.emplace(number_in<int64_t>(parts.str(1)).value_or(1), place);
  }
  std::vector<size_t> places;
  for (const auto& entry : by_number) places.push_back(entry.second);
  return places;
}

std::vector<size_t> predicted_columns(const Table& table, const std::string& label = ".*") {
  return numbered_columns(table, std::regex(R"(pointveil(\d*))" + label));
}

/// Formats limit the length of a name, so only its start is kept.
std::string short_name(const std::string& label) {
  constexpr size_t kLongest = 14;
  std::string name = plain_name(label);
  std::erase_if(name, [](unsigned char letter) { return letter >= 128; });
  return name.substr(0, kLongest);
}

}  // namespace

std::string predicted_field_name(const Table& table, const std::string& label) {
  const size_t earlier = predicted_columns(table).size();
  return table.unused_name(fmt::format(
      "pointveil{}_{}", earlier == 0 ? "" : std::to_string(earlier + 1), short_name(label)));
}

PredictionHistory::PredictionHistory(const Table& table, size_t label, bool is_usual)
    : label_(label) {
  static const std::regex confidence(R"(confidence(\d*))");
  static const std::regex original(R"(originalclass(\d*))");
  const std::vector<size_t> confidences = numbered_columns(table, confidence);
  if (confidences.empty()) return;
  const std::vector<size_t> originals = numbered_columns(table, original);
  const std::vector<size_t> all_predicted = predicted_columns(table);
  if (std::ranges::count(all_predicted, label) > 0) {
    rounds_.push_back({confidences[0]});
    return;
  }
  if (std::ranges::count(originals, label) > 0) return;
  const std::vector<size_t> own = predicted_columns(table, short_name(table.columns[label].name));

  const size_t rounds = std::max(
      {originals.size(), all_predicted.size(), table.stamp.empty() ? size_t{0} : size_t{1}});
  for (size_t i = 0; i < std::min(rounds, confidences.size()); ++i) {
    const auto of_round = [&](const std::vector<size_t>& places) {
      return i < places.size() ? std::optional(places[i]) : std::nullopt;
    };
    const Round round{confidences[i], of_round(originals), of_round(all_predicted)};
    if (round.predicted ? std::ranges::count(own, *round.predicted) > 0 : is_usual)
      rounds_.push_back(round);
  }
}

PredictionHistory::Truth PredictionHistory::truth_of(const Row& row) const {
  double label = row.values[label_];
  for (const auto& [confidence, original, predicted] : rounds_) {
    // A code that was only renamed has no confidence. One that was kept has no prediction either.
    if (!(row.values[confidence] > 0 || (predicted && row.values[*predicted] > 0))) continue;
    if (predicted && label != row.values[*predicted]) return {.label = label, .corrected = true};
    label = original ? row.values[*original] : -1;
    if (!original) break;
  }
  return {.label = label, .corrected = false};
}

}  // namespace pointveil::io
