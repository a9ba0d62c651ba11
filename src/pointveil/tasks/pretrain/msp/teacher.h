#pragma once

#include <memory>

#include "pointveil/encoders/encoder.h"

namespace pointveil {

/// An exponential moving average (EMA) of the student encoder. It gets no gradient.
class Teacher : public nn::Module {
 public:
  /// `encoder` has the student's architecture, and becomes the teacher.
  explicit Teacher(const std::shared_ptr<Encoder>& encoder);

  void copy(const Encoder& student) const { encoder_.load_weights(student.weights()); }

  /// teacher = decay * teacher + (1 - decay) * student
  void ema_update(const Encoder& student, double decay) const;

  /// Returns L2-normalised features at `positions`: [Q, query_width]. Dropout is off. In training
  /// the batch norms use the batch's statistics, because those of masked scenes do not fit whole
  /// ones.
  Tensor features(const Batch& whole, const ops::Scenes& positions) const;

  /// Monitors collapse: the RMS distance of a scene's normalised features from their mean, averaged
  /// over the scenes. It is at most 1, and falls to 0 if the features collapse.
  static Tensor spread(const Tensor& features, const Tensor& offsets);

 private:
  Encoder& encoder_;
};

}  // namespace pointveil
