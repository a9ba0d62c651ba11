#pragma once

#include <memory>

#include "pointveil/encoders/encoder.h"

namespace pointveil {

/// A moving average of an encoder. It gets no gradient.
class Teacher : public nn::Module {
 public:
  /// `twin` has the student's architecture.
  explicit Teacher(const std::shared_ptr<Encoder>& twin);

  void copy(const Encoder& student) const { encoder_.load_weights(student.weights()); }

  /// teacher = decay * teacher + (1 - decay) * student
  void ema_update(const Encoder& student, double decay) const;

  /// Unit vectors at `positions`, [Q, query_width]. Nothing is dropped out, but in training the
  /// batch norms use the batch's statistics, as those of masked scenes do not fit whole ones.
  Tensor features(const Batch& whole, const ops::Scenes& positions) const;

  /// How much a scene's unit vectors differ, averaged over the scenes: the root mean square
  /// distance from their mean. It is at most 1, and falls to 0 if the features collapse.
  static Tensor spread(const Tensor& features, const Tensor& offsets);

 private:
  Encoder& encoder_;
};

}  // namespace pointveil
