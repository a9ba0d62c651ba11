#pragma once

#include "pointveil/config/registry.h"
#include "pointveil/train/options.h"

namespace pointveil {

inline constexpr auto kRecipeSections =
    std::to_array<const char*>({"input", "encoder", "task", "train"});

/// A recipe that is parsed, checked and typed. It does not change: `with` makes another.
class Recipe {
 public:
  /// `settings` has the four sections, and may leave out defaults. A fault is a `UsageError`.
  explicit Recipe(Json settings);

  const TaskSpec& task() const { return *task_; }
  const EncoderSpec& encoder() const { return *encoder_; }
  const transforms::InputOptions& input() const { return input_; }
  const TrainOptions& train() const { return train_; }
  /// The class codes of a downstream task. They are empty until they are chosen or resolved.
  const std::vector<int64_t>& classes() const { return classes_; }

  /// These build a model whose weights are neither initialised nor loaded.
  std::shared_ptr<Encoder> build_encoder() const;
  std::shared_ptr<Task> build() const {
    return make_task_([this] { return build_encoder(); }, input_);
  }

  /// Every setting of every section, for storing, showing and comparing.
  const Json& settings() const { return settings_; }
  /// This with one setting changed, or with the settings that `changes` has in its sections.
  Recipe with(const std::string& section, const std::string& key, const Json& value) const;
  Recipe with(const Json& changes) const;
  /// This with another number of points for a shape, and the encoder's patches in proportion. No
  /// weight depends on those.
  Recipe with_points(int64_t points) const;

 private:
  Json settings_;
  const TaskSpec* task_;
  const EncoderSpec* encoder_;
  transforms::InputOptions input_;
  TrainOptions train_;
  std::vector<int64_t> classes_;
  EncoderFactory make_encoder_;
  TaskFactory make_task_;
};

/// `Recipe::with_points`, for settings that are not yet parsed.
void set_points(Json& settings, int64_t points);

}  // namespace pointveil
