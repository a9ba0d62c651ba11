#pragma once

#include "pointveil/run/checkpoint.h"

namespace pointveil {

/// The run of `--from`. A new run takes its encoder and, for the same task, its head.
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

  /// Whether it has learnt labels that a new run holds out.
  bool learnt_held_out_labels(const data::Provenance& of_new_run) const;

  /// Its `task` section, for a run of the same task that names no recipe. It is null if those
  /// settings follow the data, as a detector's do.
  Json head_settings() const;
  /// Whether a model of `target` has a head of the same task and sizes, apart from its classes.
  bool has_head_for(const Recipe& target) const;
  /// The classes of the head's outputs, with any that it merges into another at the end.
  data::LabelMap head_outputs() const;
  /// Copies all weights outside the encoder. Classes that both know keep their weights, and the
  /// others stay as they are. A head that cannot be matched class by class is left new, with a
  /// note.
  void copy_head_into(const SavedModel& target, Monitor& monitor) const;

 private:
  Path path_;
  SavedModel model_;
};

}  // namespace pointveil
