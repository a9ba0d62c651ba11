#pragma once

#include <vector>

#include "pointveil/core/settings.h"
#include "pointveil/nn/layers.h"
#include "pointveil/tasks/task.h"

namespace pointveil {

/// The defaults are Point-UMAE's.
struct ClassificationOptions {
  std::vector<int64_t> classes;  ///< codes, which are taken from the data
  std::vector<int64_t> hidden{256, 256};
  double dropout = 0.5;
  double smoothing = 0.3;  ///< the share of the truth that the other classes divide
  bool size = false;       ///< the head is told the shape's radius ...
  double least_size = 0;   ///< ... within the range of the training shapes, taken from the data
  double most_size = 0;

  void declare(Settings& settings);
};

/// Gives a shape a class. A training cloud has the field "class": int64, a row of `classes`.
class Classification : public Task {
 public:
  Classification(const std::shared_ptr<Encoder>& encoder, ClassificationOptions options);

  void prepare(Sample& sample, Random& random) const override;
  Losses losses(const Batch& batch) override;
  LossCounts counts(const Batch& batch) override;
  std::vector<Picture> illustrate(const Batch& batch) override;

  const ClassificationOptions& options() const { return options_; }

  /// The encoder's summary of each shape, [B, 2 * width] ...
  Tensor summaries(const Batch& batch) const { return encoder().summarise(batch, class_token_); }
  /// ... and from it the logits, [B, classes].
  Tensor logits(const Tensor& summaries, const Batch& batch) const;

 private:
  Tensor size_features(const Tensor& radii) const;
  void reset_parameters(Random& random) override;

  ClassificationOptions options_;
  ClassToken class_token_;
  nn::Mlp* size_ = nullptr;
  nn::MlpHead& head_;
};

/// Each row's cross-entropy, [B], when the true class has 1 - `smoothing` of the truth and the
/// others share the rest.
Tensor smoothed_cross_entropy(const Tensor& logits, const Tensor& classes, double smoothing);

}  // namespace pointveil
