#include "pointveil/io/ground_truth.h"

#include <regex>

#include "pointveil/core/text.h"
#include "pointveil/io/column_map.h"

namespace pointveil::io {
namespace {

/// Returns the numeric columns whose normalised names match `pattern`, sorted by the number in the
/// name, highest first. The pattern's first group captures that number.
std::vector<size_t> numbered_columns(const Table& table, const std::regex& pattern) {
  std::multimap<int64_t, size_t, std::greater<>> by_number;
  for (size_t index = 0; index < table.columns.size(); ++index) {
    const std::string name = normalised_name(table.columns[index].name.substr(0, 100));
    if (std::smatch parts;
        !table.columns[index].is_text() && std::regex_match(name, parts, pattern))
      by_number.emplace(number_in<int64_t>(parts.str(1)).value_or(1), index);
  }
  std::vector<size_t> indices;
  for (const auto& entry : by_number) indices.push_back(entry.second);
  return indices;
}

std::vector<size_t> predicted_columns(const Table& table, const std::string& label = ".*") {
  return numbered_columns(table, std::regex(R"(pointveil(\d*))" + label));
}

/// Formats limit the length of a name, so only its start is kept.
std::string short_name(const std::string& label) {
  constexpr size_t kMaxLength = 14;
  std::string name = normalised_name(label);
  std::erase_if(name, [](unsigned char character) { return character >= 128; });
  return name.substr(0, kMaxLength);
}

}  // namespace

std::string predicted_field_name(const Table& table, const std::string& label) {
  const size_t earlier = predicted_columns(table).size();
  return table.unused_name(fmt::format(
      "pointveil{}_{}", earlier == 0 ? "" : std::to_string(earlier + 1), short_name(label)));
}

PredictionHistory::PredictionHistory(const Table& table, size_t label, bool is_default_field)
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
  const std::vector<size_t> predicted_for_label =
      predicted_columns(table, short_name(table.columns[label].name));

  const size_t rounds = std::max(
      {originals.size(), all_predicted.size(), table.stamp.empty() ? size_t{0} : size_t{1}});
  for (size_t i = 0; i < std::min(rounds, confidences.size()); ++i) {
    const auto of_round = [&](const std::vector<size_t>& indices) {
      return i < indices.size() ? std::optional(indices[i]) : std::nullopt;
    };
    const Round round{confidences[i], of_round(originals), of_round(all_predicted)};
    if (round.predicted ? std::ranges::count(predicted_for_label, *round.predicted) > 0
                        : is_default_field)
      rounds_.push_back(round);
  }
}

PredictionHistory::Truth PredictionHistory::truth_of(const Row& row) const {
  double label = row.values[label_];
  for (const auto& [confidence, original, predicted] : rounds_) {
    // Skip a run that did not write this point. A code that was only remapped has a prediction but
    // no confidence, and a code that was kept has neither.
    if (!(row.values[confidence] > 0 || (predicted && row.values[*predicted] > 0))) continue;
    if (predicted && label != row.values[*predicted]) return {.label = label, .corrected = true};
    label = original ? row.values[*original] : -1;
    if (!original) break;
  }
  return {.label = label, .corrected = false};
}

}  // namespace pointveil::io
