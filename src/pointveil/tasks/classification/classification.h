#pragma once

#include <vector>

#include "pointveil/core/settings.h"
#include "pointveil/nn/layers.h"
#include "pointveil/tasks/task.h"

namespace pointveil {

/// The defaults are Point-UMAE's.
struct ClassificationOptions {
  std::vector<int64_t> classes;
  int64_t kept_classes = 0;
  std::vector<int64_t> hidden{256, 256};
  double dropout = 0.5;
  double smoothing = 0.3;
  bool size = false;
  double least_size = 0;
  double most_size = 0;

  void declare(Settings& settings);
};

/// Shape classification. A training cloud has the field "class": an int64 index into `classes`.
class Classification : public Task {
 public:
  Classification(const std::shared_ptr<Encoder>& encoder, ClassificationOptions options);

  void prepare(Sample& sample, Random& random) const override;
  Losses losses(const Batch& batch) override;
  std::vector<std::string> class_parameters() const override {
    return {"head.out.weight", "head.out.bias"};
  }
  LossCounts counts(const Batch& batch) override;
  std::vector<Picture> illustrate(const Batch& batch) override;

  const ClassificationOptions& options() const { return options_; }

  /// The encoder's global feature of each shape: [B, 2 * width].
  Tensor summaries(const Batch& batch) const { return encoder().summarise(batch, class_token_); }
  /// The logits for those `summaries` of the batch: [B, classes].
  Tensor logits(const Tensor& summaries, const Batch& batch) const;

 private:
  Tensor size_features(const Tensor& radii) const;
  void reset_parameters(Random& random) override;

  ClassificationOptions options_;
  ClassToken class_token_;
  nn::Mlp* size_ = nullptr;
  nn::MlpHead& head_;
};

/// Each row's cross-entropy with label smoothing: [B]. The true class has the target probability
/// 1 - `smoothing`, and the others divide the rest. PyTorch's form gives the true class a part of
/// that.
Tensor smoothed_cross_entropy(const Tensor& logits, const Tensor& classes, double smoothing);

}  // namespace pointveil
