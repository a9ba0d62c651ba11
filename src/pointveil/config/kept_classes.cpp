#include "pointveil/config/kept_classes.h"

#include "pointveil/core/asprs.h"

namespace pointveil {

std::optional<int64_t> KnownClasses::match(const data::LabelMap& labels, int64_t code) const {
  const std::string number = std::to_string(code);
  const std::string name = data::name_of(labels.names, code);
  const auto has_name = [&](const auto& entry) {
    return data::class_key(entry.second) == data::class_key(name);
  };
  if (const auto named = std::ranges::find_if(names, has_name); named != names.end())
    return named->first;
  if (!of_scans || !names.contains(code)) return std::nullopt;
  if (name == number || names.at(code) == number) return code;
  // Where both follow the LAS standard, "5 trees" is the class "5 high vegetation".
  const bool are_synonyms =
      data::has_standard_ground(names) && data::has_standard_ground(labels.names) &&
      data::suits_standard_code(name, code) && data::suits_standard_code(names.at(code), code);
  return are_synonyms ? std::optional(code) : std::nullopt;
}

bool KnownClasses::shares_any_with(const data::LabelMap& labels) const {
  return std::ranges::any_of(labels.classes,
                             [&](int64_t code) { return match(labels, code).has_value(); });
}

bool KnownClasses::can_merge_into_high_vegetation(int64_t lower,
                                                  const data::LabelMap& labels) const {
  const auto is_vegetation = [&](int64_t code) {
    return names.contains(code) && data::suits_standard_code(names.at(code), code);
  };
  const auto is_lower = [&](int64_t code) { return code == lower || match(labels, code) == lower; };
  return is_vegetation(lower) && is_vegetation(asprs::kHighVegetation) &&
         labels.class_index_of(asprs::kHighVegetation) >= 0 &&
         match(labels, asprs::kHighVegetation) == asprs::kHighVegetation &&
         std::ranges::none_of(labels.classes, is_lower);
}

std::vector<int64_t> KnownClasses::add_missing_to(data::LabelMap& labels) const {
  data::ClassNames missing = names;
  for (const int64_t code : labels.classes) {
    if (const auto known = match(labels, code)) missing.erase(*known);
  }
  const auto is_taken = [&](int64_t code) {
    return labels.class_index_of(code) >= 0 ||
           (labels.names.contains(code) &&
            (!of_scans || data::meaning_of_name(labels.names.at(code)) == data::Meaning::kClass));
  };
  std::vector<int64_t> added;
  for (const auto& [old_code, name] : missing) {
    // The data may list the class, although it has no labels of it.
    const auto listed = KnownClasses{labels.names, of_scans}.match({.names = names}, old_code);
    int64_t code = listed.value_or(old_code);
    if (listed ? labels.class_index_of(code) >= 0 : is_taken(code)) {
      code = names.rbegin()->first + 1;
      if (of_scans && data::has_standard_ground(names)) code = std::max(code, asprs::kFirstUnused);
      while (is_taken(code) || (of_scans && data::is_no_class_in_las(code))) ++code;
    }
    if (!listed) labels.names.erase(code);
    if (!of_scans || name != std::to_string(code)) labels.names.emplace(code, name);
    labels.classes.push_back(added.emplace_back(code));
  }
  return added;
}

}  // namespace pointveil
