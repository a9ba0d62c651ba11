#include "pointveil/data/provenance.h"

#include <fmt/format.h>
#include <algorithm>
#include <filesystem>

namespace pointveil::data {

std::set<uint64_t> Provenance::all_seen() const {
  std::set<uint64_t> all = pretrained_on;
  std::ranges::copy_if(trained_on, std::inserter(all, all.end()),
                       [&](uint64_t hash) { return is_trained && used_labels_of(hash); });
  return all;
}

void LeakageCheck::add(uint64_t hash, const std::string& name, bool is_held_out) {
  ++scored_;
  if (!is_held_out && provenance_.is_trained && provenance_.used_labels_of(hash)) {
    trained_.push_back(name);
  } else if (provenance_.pretrained_on.contains(hash)) {
    pretrained_.push_back(name);
  }
}

std::vector<std::string> LeakageCheck::warnings(std::string_view items) const {
  std::vector<std::string> all;
  for (const auto& [subject, names] :
       {std::pair("model was trained", &trained_), {"encoder was pre-trained", &pretrained_}}) {
    if (names->empty()) continue;
    // The warning goes into reports, which hold no paths.
    all.push_back(fmt::format("The {} on {} of the {} scored {}, such as {}.", subject,
                              names->size(), scored_, items,
                              std::filesystem::path(names->front()).filename().string()));
  }
  return all;
}

}  // namespace pointveil::data
