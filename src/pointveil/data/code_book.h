#pragma once

#include <string>
#include <vector>

#include "pointveil/data/class_names.h"

namespace pointveil::data {

enum class Meaning : uint8_t { kClass, kUnlabelled, kNoise };

/// What the class codes of a set of scans mean.
struct CodeBook {
  ClassNames names;              ///< from classes.txt
  std::vector<int64_t> classes;  ///< that a model has, or that the user chose

  /// Negative codes are unlabelled, and `classes` are classes. Of the rest, a name such as "noise"
  /// or "unclassified" decides. Without one, `asprs` codes 0 and 1 are unlabelled, 7 and 18 noise.
  Meaning meaning_of(int64_t code, bool asprs) const;

  /// The place of `code` in `classes`, or -1.
  int64_t row_of(int64_t code) const;

  /// The codes of `words`, each a code or one of the names, sorted. `flag` is for messages.
  std::vector<int64_t> codes_of(const std::vector<std::string>& words, std::string_view flag) const;
};

/// The LAS standard's name for a code, or the code itself.
std::string asprs_name(int64_t code);

}  // namespace pointveil::data
