#pragma once

#include "pointveil/run/checkpoint.h"

namespace pointveil {

/// The run that a fine-tuning takes its encoder from.
class Pretrained {
 public:
  explicit Pretrained(const Path& run) : path_(run), model_(SavedModel::load(run)) {}
  /// Loads the run of `record` again. It is an error if that has gone or changed.
  static Pretrained of(const PretrainedRecord& record);

  const SavedModel& model() const { return model_; }
  const Recipe& recipe() const { return model_.config.recipe; }
  PretrainedRecord record() const;
  /// The settings that its weights depend on, as parts of a recipe's sections.
  Json inherited_settings() const;
  /// Whether it goes with the papers' recipes rather than the small ones.
  bool is_paper_size() const {
    return model_.task->encoder().parameter_count() > recipe().encoder().max_small_parameters;
  }
  /// Warnings for a score of its encoder: that it is unfinished, or has learnt from labels.
  std::vector<std::string> warnings() const;

  /// The name of the stem's weight if a model of `target` cannot take it, because that reads a
  /// lidar's features and this does not. Otherwise it is empty.
  std::string fresh_tensor(const Recipe& target) const;
  /// Copies the other weights into the encoder of a model of `target`, or names those that do not
  /// fit. Input channels are matched by name, and those that it never saw start with zero weight.
  void copy_into(Encoder& encoder, const Recipe& target) const;

 private:
  Path path_;
  SavedModel model_;
};

}  // namespace pointveil
