#pragma once

#include <map>
#include <string>
#include <vector>

#include "pointveil/core/batch.h"
#include "pointveil/core/picture.h"
#include "pointveil/core/random.h"
#include "pointveil/encoders/encoder.h"

namespace pointveil {

/// A loss is kept as a sum and a count, so that micro-batches and ranks add up to the whole batch's
/// mean however unevenly they divide it.
struct Loss {
  Tensor sum;         ///< a scalar
  double count = 0;   ///< the number of terms in the sum, which may be 0
  double weight = 1;  ///< the mean's weight in the total loss; 0 for a value that is only logged

  /// Makes a value that is logged but not minimised, from its `mean` over `count` terms.
  static Loss measure(const Tensor& mean, int64_t count) {
    return {mean.detach() * count, static_cast<double>(count), 0};
  }
};

using Losses = std::map<std::string, Loss>;
using LossCounts = std::map<std::string, double>;

/// A trainable model: an encoder with a pre-training objective or a downstream head.
///
/// All the state that a task needs in order to resume must be in its parameters and buffers.
/// Parameters that do not require gradients, such as a teacher's, are saved but not optimised.
class Task : public nn::Module {
 public:
  explicit Task(const std::shared_ptr<Encoder>& encoder) : encoder_(*encoder) {
    adopt("encoder", encoder);
  }
  Encoder& encoder() const { return encoder_; }

  /// Adds masks, the encoder's input and the targets to a training sample. It reads no weights,
  /// and the data loader calls it on several threads at once. A scene arrives as a crop in metres,
  /// and the task augments it, because a task may need several views.
  virtual void prepare(Sample& sample, Random& random) const = 0;

  /// Runs the model and returns its losses. Their names must be the same for every batch.
  virtual Losses losses(const Batch& batch) = 0;

  /// The counts that `losses` would give. Gradient accumulation needs them before the first
  /// backward pass; a task that can compute them without running the model saves a forward pass.
  virtual LossCounts counts(const Batch& batch);

  /// The trainer calls this after each optimiser step, for example to update an EMA teacher.
  /// `steps` is the length of the whole run.
  virtual void after_update(int64_t /*steps*/) {}

  /// A gentle adaptation calls this before its steps. `make` builds the model as it was at step 0,
  /// for a task that distils from it. That teacher is not saved, as the `--from` run holds it.
  virtual void set_teacher(const std::function<std::shared_ptr<Task>()>& /*make*/) {}

  /// The learning rate multiplier for the parameter at `path`.
  virtual double learning_rate_scale(const std::string& /*path*/) const { return 1; }

  /// The paths of the parameters that have a row for each class. A task that lists them and
  /// declares `kept_classes` can take over a fine-tuned head whose classes differ from its own.
  virtual std::vector<std::string> class_parameters() const { return {}; }

  /// The codes of the further rows that those parameters have after the classes' rows.
  virtual std::vector<int64_t> merged_classes() const { return {}; }

  /// The names of the modules that only an optional loss has. A head is kept whether or not the
  /// other run has them.
  virtual std::vector<std::string> optional_modules() const { return {}; }

  /// A task that labels points returns the logits [Q, classes] of the points `rows` (int64 [Q]) of
  /// `cloud`, which is already transformed into a model's input. Other tasks throw a `UsageError`.
  virtual Tensor point_logits(const PointCloud& cloud, const Tensor& rows) const;

  /// Draws the model's predictions on each sample of a batch, for the run's report.
  virtual std::vector<Picture> illustrate(const Batch& /*batch*/) { return {}; }

  /// A task that masks its input draws the mask of `cloud` and its prediction. Other tasks throw a
  /// `UsageError`. A shape arrives as a model's input, and a scene as a crop in metres.
  virtual std::vector<Picture> explain(const PointCloud& cloud, Random& random);

 private:
  Encoder& encoder_;
};

}  // namespace pointveil
