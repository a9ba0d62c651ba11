#pragma once

#include "pointveil/io/table.h"

// Telling the ground truth in an output of `predict` from the model's own labels.

namespace pointveil::io {

/// The name of the field in which an output of `table` keeps what the model wrote to the field
/// `label`: "pointveil_classification", and in an output of that "pointveil2_classification".
std::string predicted_field_name(const Table& table, const std::string& label);

/// The fields that each `predict` has added to a file, for one field of labels.
class PredictionHistory {
 public:
  struct Truth {
    double label;    ///< negative if there is none
    bool corrected;  ///< by the user, after `predict` wrote it
  };

  PredictionHistory() = default;
  /// `is_usual` tells whether `predict` would choose `label` by itself. The earliest outputs do not
  /// say which field they were written to.
  PredictionHistory(const Table& table, size_t label, bool is_usual);

  /// Whether the labels were never written by `predict`.
  bool empty() const { return rounds_.empty(); }

  /// A label that differs from the prediction was corrected, and is ground truth. Otherwise the
  /// ground truth is the label that the point had before.
  Truth truth_of(const Row& row) const;

 private:
  /// Places of columns.
  struct Round {
    size_t confidence;
    std::optional<size_t> original, predicted;
  };

  size_t label_ = 0;
  std::vector<Round> rounds_;  ///< the latest first
};

}  // namespace pointveil::io
