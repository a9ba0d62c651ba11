#pragma once

#include "pointveil/io/table.h"

// Separates the ground truth in an output of `predict` from the labels that the model wrote.

namespace pointveil::io {

/// Returns the name of the field in which an output of `table` keeps a copy of what the model wrote
/// to the field `label`. That is "pointveil_classification" at first, "pointveil2_classification"
/// if the output is labelled again, and so on.
std::string predicted_field_name(const Table& table, const std::string& label);

/// The fields that successive runs of `predict` have added to a file, for one label field.
class PredictionHistory {
 public:
  struct Truth {
    double label;    ///< It is negative if the point has no ground truth.
    bool corrected;  ///< The user changed the label after `predict` wrote it.
  };

  PredictionHistory() = default;
  /// `is_default_field` says whether `predict` would choose the column `label` by default. That
  /// decides for outputs that do not record which field was written, such as NPY files.
  PredictionHistory(const Table& table, size_t label, bool is_default_field);

  /// Whether `predict` has never written this label field.
  bool empty() const { return rounds_.empty(); }

  /// A label that differs from the prediction was corrected, and is ground truth. Otherwise the
  /// ground truth is the label that the point had before.
  Truth truth_of(const Row& row) const;

 private:
  /// The indices of the columns that one run of `predict` added.
  struct Round {
    size_t confidence;
    std::optional<size_t> original, predicted;
  };

  size_t label_ = 0;
  std::vector<Round> rounds_;  ///< The latest comes first.
};

}  // namespace pointveil::io
