#include "pointveil/tasks/pretrain/msp/teacher.h"

#include <torch/utils.h>

#include "pointveil/core/context.h"

namespace pointveil {

Teacher::Teacher(const std::shared_ptr<Encoder>& encoder) : encoder_(*encoder) {
  adopt("encoder", encoder);
  for (const Tensor& parameter : parameters()) parameter.set_requires_grad(false);
}

void Teacher::ema_update(const Encoder& student, double decay) const {
  const torch::NoGradGuard no_grad;
  at::_foreach_lerp_(encoder_.parameters(), student.parameters(), 1 - decay);
}

Tensor Teacher::features(const Batch& whole, const ops::Scenes& positions) const {
  const torch::NoGradGuard no_grad;
  Context without_dropout = context();
  without_dropout.dropout = nullptr;
  const ContextScope scope(without_dropout);
  return l2_normalise_rows(encoder_.encode(whole).query(positions).features);
}

Tensor Teacher::spread(const Tensor& features, const Tensor& offsets) {
  const auto means = [&](const Tensor& values) { return reduce_segments(values, "mean", offsets); };
  return (means(features.square()) - means(features).square()).sum(1).clamp_min(0).sqrt().mean();
}

}  // namespace pointveil
