#include "pointveil/data/labels/partial_labels.h"

#include <regex>

#include "pointveil/core/text.h"

namespace pointveil::data {
namespace {

/// The words after "any class but", or nothing for another name.
std::optional<std::string> excluded_part_of(std::string_view name) {
  static const std::regex partial(R"(any[ _]+class[ _]+but[ _]+(.+))", std::regex::icase);
  std::match_results<std::string_view::const_iterator> parts;
  if (!std::regex_match(name.begin(), name.end(), parts, partial)) return std::nullopt;
  return parts.str(1);
}

}  // namespace

bool is_partial_label(std::string_view name) { return excluded_part_of(name).has_value(); }

std::vector<PartialLabel> partial_labels_of(const LabelMap& data, const LabelMap& model) {
  static const std::regex separator(R"(\s*,\s*(?:or\s+)?|\s+or\s+)", std::regex::icase);
  std::vector<PartialLabel> found;
  for (const auto& [code, name] : data.names) {
    const std::optional<std::string> list = excluded_part_of(name);
    if (!list || data.class_index_of(code) >= 0) continue;
    PartialLabel label{code};
    const std::vector<std::string> words(
        std::sregex_token_iterator(list->begin(), list->end(), separator, -1), {});
    for (const int64_t excluded :
         model.with_asprs_names().parse_codes(words, "classes.txt has " + excerpt(name))) {
      if (const int64_t row = model.class_index_of(excluded); row >= 0)
        label.excluded.push_back(row);
    }
    if (!label.excluded.empty() && label.excluded.size() < model.classes.size())
      found.push_back(std::move(label));
  }
  return found;
}

}  // namespace pointveil::data
