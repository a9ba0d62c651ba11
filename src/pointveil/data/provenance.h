#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace pointveil::data {

/// Content hashes of the shapes and scans that a model has seen. They let a score tell training
/// data from new data, even after the files were renamed or copied.
struct Provenance {
  std::set<uint64_t> trained_on;
  std::set<uint64_t> held_out;       ///< the shapes, blocks or frames that were kept for `evaluate`
  std::set<uint64_t> pretrained_on;  ///< what the encoder saw in earlier runs
  /// The number of labels that a label budget left to each shape or scan that kept any. It is empty
  /// if all labels were used.
  std::map<uint64_t, int64_t> labels_used;
  bool is_trained = false;  ///< false until the first optimisation step

  /// Whether the shape or scan with this hash has any label within the label budget.
  bool used_labels_of(uint64_t hash) const {
    return trained_on.contains(hash) && (labels_used.empty() || labels_used.contains(hash));
  }
  /// All that the encoder has seen, in this run or in earlier ones.
  std::set<uint64_t> all_seen() const;
};

/// Finds leakage: shapes or scans that are scored although the model has seen them.
class LeakageCheck {
 public:
  explicit LeakageCheck(const Provenance& provenance) : provenance_(provenance) {}

  /// Counts one scored item. With `is_held_out`, only its held-out part is scored.
  void add(uint64_t hash, const std::string& name, bool is_held_out = false);
  bool found_any() const { return !trained_.empty() || !pretrained_.empty(); }
  /// `items` is what was scored, in the plural: "shapes" or "scans".
  std::vector<std::string> warnings(std::string_view items) const;

 private:
  const Provenance& provenance_;
  int64_t scored_ = 0;
  std::vector<std::string> trained_, pretrained_;
};

}  // namespace pointveil::data
