#pragma once

#include <array>
#include <functional>

#include "pointveil/core/files.h"

namespace pointveil::data {

/// How many of the labels a training may use: the value of `--labels`.
struct LabelBudget {
  enum class Kind : uint8_t { kAll, kShare, kPerClass, kPerScene, kListed };

  Kind kind = Kind::kAll;
  double amount = 0;  ///< a percentage, or a count
  Path list;          ///< the file that names the scenes or points

  /// Reads "10%", "10/class", "100/scene", "all" or a file's path, or throws a `UsageError`.
  static LabelBudget parse(std::string_view text);
  /// The canonical spelling, which `parse` reads back.
  std::string text() const;
  /// How many of `count` scenes or shapes a percentage keeps. It keeps at least one.
  int64_t share_of(int64_t count) const;
};

/// The labels that fit into a budget, whether they are of shapes, points or boxes.
///
/// Each candidate has a random key, and each group (a scene for "N/scene", and otherwise a class)
/// keeps its lowest keys. So a smaller budget keeps a subset of what a larger one does.
class LabelSelection {
 public:
  struct Candidate {
    size_t scene;
    int64_t class_row;
    std::array<uint64_t, 3> key;  ///< later elements break ties
  };
  using Offer = std::function<void(const Candidate&)>;

  /// Keeps every label.
  LabelSelection() = default;
  /// `enumerate` passes each candidate to the function that it is given.
  LabelSelection(const LabelBudget& budget, const std::function<void(const Offer&)>& enumerate);

  bool keeps_all() const { return max_keys_.empty(); }
  /// Takes one of the candidates that were offered.
  bool keeps(const Candidate& label) const {
    return keeps_all() || label.key <= max_keys_[group_of(label)];
  }

 private:
  size_t group_of(const Candidate& label) const {
    return per_scene_ ? label.scene : label.class_row;
  }

  bool per_scene_ = false;
  std::vector<decltype(Candidate::key)> max_keys_;
};

}  // namespace pointveil::data
