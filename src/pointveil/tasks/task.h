#pragma once

#include <map>
#include <string>
#include <vector>

#include "pointveil/core/batch.h"
#include "pointveil/core/picture.h"
#include "pointveil/core/random.h"
#include "pointveil/encoders/encoder.h"

namespace pointveil {

/// A loss is kept as a sum and a count, so that parts of a batch add up to the whole batch's mean
/// however unevenly they divide it.
struct Loss {
  Tensor sum;         ///< a scalar
  double count = 0;   ///< of the terms in the sum; may be 0
  double weight = 1;  ///< of the mean, in the total that is minimised; 0 for a measure

  /// A value that is only logged, as the mean of so many terms.
  static Loss measure(const Tensor& mean, int64_t count) {
    return {mean.detach() * count, static_cast<double>(count), 0};
  }
};

using Losses = std::map<std::string, Loss>;
using LossCounts = std::map<std::string, double>;

/// An encoder with something to learn: a pre-training objective or a head.
///
/// All that a task needs in order to resume must be its parameters and buffers. Parameters that do
/// not require gradients, such as a teacher's, are saved but not optimised.
class Task : public nn::Module {
 public:
  explicit Task(const std::shared_ptr<Encoder>& encoder) : encoder_(*encoder) {
    adopt("encoder", encoder);
  }
  Encoder& encoder() const { return encoder_; }

  /// Adds masks, the encoder's input and the targets to a training sample. It reads no weights,
  /// and the loader calls it on several threads at once. A scene comes as a crop in metres, and the
  /// task augments it, as it may need several views.
  virtual void prepare(Sample& sample, Random& random) const = 0;

  /// The same names for every batch.
  virtual Losses losses(const Batch& batch) = 0;

  /// The counts that `losses` would give. Gradient accumulation needs them before the first
  /// backward pass; a task that can tell them without running the model saves that pass.
  virtual LossCounts counts(const Batch& batch);

  /// Called after each update of the weights, as the place to move a teacher. `steps` is the
  /// length of the whole run.
  virtual void after_update(int64_t /*steps*/) {}

  /// The share of the learning rate that the parameter at `path` gets.
  virtual double learning_rate_scale(const std::string& /*path*/) const { return 1; }

  /// For a task that labels points: the logits of the points `rows` (int64 [Q]) of `cloud`, which
  /// is a model's input, as [Q, classes].
  virtual Tensor score_points(const PointCloud& cloud, const Tensor& rows) const;

  /// What the model makes of each sample, for the report.
  virtual std::vector<Picture> illustrate(const Batch& /*batch*/) { return {}; }

  /// For a task that hides a part of its input: what it hides of `cloud` and what it predicts. A
  /// shape comes as a model's input, and a scene as a crop in metres.
  virtual std::vector<Picture> explain(const PointCloud& cloud, Random& random);

 private:
  Encoder& encoder_;
};

}  // namespace pointveil
