#pragma once

#include <string>
#include <vector>

#include "pointveil/data/labels/class_names.h"
#include "pointveil/data/labels/code_map.h"
#include "pointveil/io/scan_file.h"

namespace pointveil::data {

enum class Meaning : uint8_t { kClass, kUnlabelled, kNoise };

/// The code of a point that the classes.txt of a sub-folder calls noise.
inline constexpr int32_t kNoiseCode = -2;

/// What the class codes of a set of scans mean.
struct LabelMap {
  ClassNames names;              ///< from classes.txt
  std::vector<int64_t> classes;  ///< that a model has, or that the user chose

  /// Negative codes are no classes, and `classes` are. Of the rest, a name such as "noise" or
  /// "unclassified" decides. Without one, the LAS standard does, if the `file` follows it: 7 and 18
  /// are noise, and 0, 1, 12 (overlap) and, in point formats 0 to 5, 8 (key point) are unlabelled.
  Meaning meaning_of(int64_t code, const io::ScanFile::Facts& file) const;

  /// The place of `code` in `classes`, or -1.
  int64_t row_of(int64_t code) const;

  /// The codes of `words`, each a code or one of the names, sorted. `flag` is for messages.
  /// A code that `merged` does away with stands for the one that it becomes.
  std::vector<int64_t> codes_of(const std::vector<std::string>& words, std::string_view flag,
                                const CodeMap& merged = {}) const;
};

Meaning meaning_of_name(const std::string& name);

/// Whether some point format of LAS has `code` for something other than a class.
bool is_no_class_in_las(int64_t code);

/// The LAS standard's name for a code, or the code itself.
std::string asprs_name(int64_t code);

}  // namespace pointveil::data
