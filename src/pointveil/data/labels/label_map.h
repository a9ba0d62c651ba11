#pragma once

#include <string>
#include <vector>

#include "pointveil/data/labels/class_names.h"
#include "pointveil/data/labels/code_map.h"
#include "pointveil/io/scan_file.h"

namespace pointveil::data {

enum class Meaning : uint8_t { kClass, kUnlabelled, kNoise };

/// The code given to points that the classes.txt of a sub-folder calls noise.
inline constexpr int32_t kNoiseCode = -2;

/// Says which codes of a set of scans are classes, and maps them to a model's class indices.
struct LabelMap {
  ClassNames names;              ///< from classes.txt
  std::vector<int64_t> classes;  ///< the codes that a model predicts, or that the user chose

  /// Negative codes are never classes, and those in `classes` always are. For other codes a name
  /// such as "noise" or "unclassified" decides. Without a name the LAS standard decides, if `file`
  /// follows it: 7 and 18 are noise, and 0, 1, 12 (overlap) and, in point formats 0 to 5, 8 (key
  /// point) are unlabelled.
  Meaning meaning_of(int64_t code, const io::ScanFile::Facts& file) const;

  /// Returns the index of `code` in `classes`, or -1.
  int64_t class_index_of(int64_t code) const;

  /// Returns a copy in which the codes without a name have their ASPRS names, if those are free.
  LabelMap with_asprs_names() const;

  /// Converts `words`, each a code or a class name, to sorted, distinct codes. A code that `merged`
  /// removes gives the code that it becomes. An error names `flag`.
  std::vector<int64_t> parse_codes(const std::vector<std::string>& words, std::string_view flag,
                                   const CodeMap& merged = {}) const;
};

/// Recognises names such as "noise" and "unclassified". A partial label counts as unlabelled, and
/// any other name is a class.
Meaning meaning_of_name(const std::string& name);

/// Returns whether any LAS point format uses `code` for noise or for unlabelled points.
bool is_no_class_in_las(int64_t code);

/// Returns whether code 2 is named ground, which is the sign that `names` follow the LAS standard.
bool has_standard_ground(const ClassNames& names);

/// Returns whether `name` is a usual one for what LAS means by `code`, which is vegetation or
/// building. It is false for any other code.
bool suits_standard_code(const std::string& name, int64_t code);

/// Returns the ASPRS (LAS) name of `code`, or the code as text.
std::string asprs_name(int64_t code);

}  // namespace pointveil::data
