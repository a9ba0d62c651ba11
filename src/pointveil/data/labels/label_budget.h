#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "pointveil/core/files.h"

namespace pointveil::data {

/// How many of the labels a training may use: what `--labels` says.
struct LabelBudget {
  enum class Kind : uint8_t { kAll, kShare, kPerClass, kPerScene, kListed };

  Kind kind = Kind::kAll;
  double amount = 0;  ///< a percentage, or a count
  Path list;          ///< that names the scenes or points

  /// "10%", "10/class", "100/scene", "all", or the path of a file. Anything else is a `UsageError`.
  static LabelBudget parse(std::string_view text);
  /// The one spelling of it that `parse` reads back.
  std::string text() const;

  /// How many of so many scenes or shapes a share keeps: at least one.
  int64_t share_of(int64_t count) const;
};

}  // namespace pointveil::data
