#pragma once

#include "pointveil/data/labels/label_map.h"

// How the classes of a fine-tuned run carry over to a run that starts from it.

namespace pointveil {

/// Returns the code in `known` of the class that has `code` in `labels`. Classes match by name in
/// any letter case, or else by code if one of the two has no name.
std::optional<int64_t> matching_class(const data::ClassNames& known, const data::LabelMap& labels,
                                      int64_t code);

/// Adds to the end of `labels` the `known` classes that it lacks, and returns their codes. One
/// whose code means something else there gets a free code. If the two have no class in common,
/// they are about different things, and nothing is added.
std::vector<int64_t> add_missing_classes(data::LabelMap& labels, const data::ClassNames& known);

}  // namespace pointveil
