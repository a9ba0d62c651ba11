#pragma once

#include "pointveil/encoders/point_umae.h"
#include "pointveil/tasks/pretrain/mae/reconstruction.h"
#include "support/support.h"

namespace pointveil::test {

inline PointUmaeOptions tiny_umae() {
  return {.patches = {16, 8, 4},
          .neighbours = {8, 3, 2},
          .widths = {16, 24, 32},
          .embedding = {8, 16, 24},
          .heads = 2,
          .depth = 1,
          .drop_path = 0};
}

inline std::shared_ptr<Reconstruction> tiny_task(const PointUmaeOptions& options = tiny_umae()) {
  auto task = std::make_shared<Reconstruction>(
      std::make_shared<PointUmae>(options),
      ReconstructionOptions{.mask_ratio = 0.5, .drop_path = options.drop_path});
  task->initialise(0);
  return task;
}

/// A batch of `clouds` as an encoder or a task prepares it. Each cloud draws the same numbers.
template <typename Model>
Batch batch_of(const Model& model, const Tensors& clouds) {
  std::vector<Sample> samples;
  for (const Tensor& xyz : clouds) {
    Random random("prepare");
    model.prepare(samples.emplace_back(PointCloud{.xyz = xyz}), random);
  }
  return Batch(samples);
}

}  // namespace pointveil::test
