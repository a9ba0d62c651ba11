#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace pointveil::data {

/// Merges and renames class codes. All rules apply at once, so two codes can be swapped.
struct CodeMap {
  std::map<int64_t, int64_t> targets;  ///< a code that is not here stays as it is

  /// From the values of `--map`, such as "3,4=5". One value may hold several: "3,4=5,1=2".
  static CodeMap parse(const std::vector<std::string>& rules);

  int64_t operator()(int64_t code) const {
    const auto found = targets.find(code);
    return found == targets.end() ? code : found->second;
  }

  bool empty() const { return targets.empty(); }

  /// This, and then `next` on its results.
  CodeMap then(const CodeMap& next) const;

  /// The rules that `other` does not have too.
  CodeMap without(const CodeMap& other) const;

  /// The rules for codes that no longer occur after it, as nothing is mapped to them.
  CodeMap of_lost_codes() const;

  /// A rule for each code, as `parse` takes them.
  std::vector<std::string> rules() const;
};

}  // namespace pointveil::data
