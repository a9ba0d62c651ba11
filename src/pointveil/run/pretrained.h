#pragma once

#include "pointveil/core/monitor.h"
#include "pointveil/run/checkpoint.h"

namespace pointveil {

inline constexpr std::string_view kFromLabelsWarning =
    "The encoder was fine-tuned, so it knows labels beyond those that are counted here.";

/// The run that a fine-tuning takes its encoder from.
class Pretrained {
 public:
  explicit Pretrained(const Path& run) : path_(run), model_(SavedModel::load(run)) {}

  /// The one that `config` began from. An error if it has gone or changed.
  static Pretrained of(const Config& config);

  const SavedModel& model() const { return model_; }

  /// The settings that its weights depend on, as parts of a recipe's sections.
  Json settings() const;

  /// Records in `config.data` where and what it is.
  void record_in(Config& config) const;

  /// Whether it goes with the papers' recipes, not the small ones.
  bool is_paper_size() const;

  /// The one tensor that a model with these settings does not take, as it reads a lidar's features
  /// and this does not. Otherwise empty.
  std::string fresh_tensor(const Config& config) const;

  /// Copies the rest of the encoder into that of a model with these settings, or names the tensors
  /// that do not fit. Fields that it never saw start with no weight.
  void copy_into(Encoder& encoder, const Config& config) const;

 private:
  std::string hash() const;

  Path path_;
  SavedModel model_;
};

/// A measured length as a setting: rounded, so that it reads well.
inline double two_digits(double value) { return std::stod(fmt::format("{:.1e}", value)); }

/// Fits the voxel of a fine-tuning's `input` to data of this `spacing`, unless the voxel is set,
/// and says how the data differs from what the encoder knows. `before` is as `record_in` wrote it.
void adapt_input(const Json& before, double spacing, Json& input, Monitor& monitor);

}  // namespace pointveil
