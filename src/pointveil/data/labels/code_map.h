#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "pointveil/data/containers.h"

namespace pointveil::data {

/// Merges and renames class codes. All rules apply at once, so two codes can be swapped.
struct CodeMap {
  std::map<int64_t, int64_t> targets;  ///< a code that is not here stays as it is

  /// Parses the values of `--map`, such as "3,4=5". One value may hold several rules: "3,4=5,1=2".
  static CodeMap parse(const std::vector<std::string>& rules);

  int64_t operator()(int64_t code) const { return find_or(targets, code, code); }

  bool empty() const { return targets.empty(); }

  /// Returns the composition that applies this map and then `next`.
  CodeMap then(const CodeMap& next) const;

  /// Returns the rules that are not also in `other`.
  CodeMap without(const CodeMap& other) const;

  /// Returns only the rules for codes that the map removes, as no rule produces them. Rules with a
  /// negative target are left out.
  CodeMap for_removed_codes() const;

  /// Returns one rule for each source code, in the form that `parse` takes.
  std::vector<std::string> rules() const;
};

}  // namespace pointveil::data
