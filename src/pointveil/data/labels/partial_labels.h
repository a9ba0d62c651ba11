// A partial label says only what a point is not. Many surveys label the ground and nothing else, so
// their code 1 means "any class but ground".
#pragma once

#include "pointveil/data/labels/label_map.h"

namespace pointveil::data {

/// Whether a name of classes.txt is that of a partial label: it begins with "any class but".
bool is_partial_label(std::string_view name);

struct PartialLabel {
  int64_t code = 0;
  std::vector<int64_t> excluded;  ///< rows of the model's classes
};

/// Returns the partial labels among the names of `data` that exclude some of the classes of
/// `model`, but not all. A name lists the excluded classes by name or code, with commas or "or"
/// between them. It throws a `UsageError` if it lists an unknown class.
std::vector<PartialLabel> partial_labels_of(const LabelMap& data, const LabelMap& model);
inline std::vector<PartialLabel> partial_labels_of(const LabelMap& labels) {
  return partial_labels_of(labels, labels);
}

}  // namespace pointveil::data
