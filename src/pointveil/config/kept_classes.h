#pragma once

#include "pointveil/data/labels/label_map.h"

namespace pointveil {

/// The classes of a fine-tuned run's head, for a run that starts from it.
struct KnownClasses {
  data::ClassNames names;  ///< a class without a name has its code as text
  bool of_scans = true;    ///< the codes of shapes' classes mean nothing, as those all have names

  /// Returns the known code of the class that has `code` in `labels`. Classes match by name in any
  /// letter case. Those of scans also match by code, if one of the two has no name, or if both
  /// are usual names for that code in the LAS standard.
  std::optional<int64_t> match(const data::LabelMap& labels, int64_t code) const;

  bool shares_any_with(const data::LabelMap& labels) const;

  /// Whether the codes `lower` and 5 are known as vegetation, and only 5 is among the classes of
  /// `labels`.
  bool can_merge_into_high_vegetation(int64_t lower, const data::LabelMap& labels) const;

  /// Adds to the end of `labels` the known classes that it lacks, and returns their codes. One
  /// whose code means something else there gets a free code.
  std::vector<int64_t> add_missing_to(data::LabelMap& labels) const;
};

}  // namespace pointveil
