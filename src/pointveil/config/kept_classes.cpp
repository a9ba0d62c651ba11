#include "pointveil/config/kept_classes.h"

namespace pointveil {

std::optional<int64_t> matching_class(const data::ClassNames& known, const data::LabelMap& labels,
                                      int64_t code) {
  const std::string number = std::to_string(code);
  const std::string name = data::name_of(labels.names, code);
  const auto has_name = [&](const auto& entry) {
    return data::class_key(entry.second) == data::class_key(name);
  };
  if (const auto named = std::ranges::find_if(known, has_name); named != known.end())
    return named->first;
  if (known.contains(code) && (name == number || known.at(code) == number)) return code;
  return std::nullopt;
}

std::vector<int64_t> add_missing_classes(data::LabelMap& labels, const data::ClassNames& known) {
  data::ClassNames missing = known;
  for (const int64_t code : labels.classes) {
    if (const auto match = matching_class(known, labels, code)) missing.erase(*match);
  }
  if (missing.size() == known.size()) return {};

  int64_t free_code = 1 + std::max({known.rbegin()->first, std::ranges::max(labels.classes),
                                    labels.names.empty() ? 0 : labels.names.rbegin()->first});
  std::vector<int64_t> added;
  for (const auto& [old_code, name] : missing) {
    // The data may list the class, although it has no labels of it.
    const auto listed = matching_class(labels.names, {.names = known}, old_code);
    int64_t code = listed.value_or(old_code);
    if (labels.class_index_of(code) >= 0 || (!listed && labels.names.contains(code)))
      code = free_code++;
    if (name != std::to_string(old_code)) labels.names.emplace(code, name);
    labels.classes.push_back(added.emplace_back(code));
  }
  return added;
}

}  // namespace pointveil
