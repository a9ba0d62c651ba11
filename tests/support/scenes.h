#pragma once

#include "pointveil/encoders/eq_net.h"
#include "pointveil/encoders/sparse_unet.h"
#include "pointveil/tasks/task.h"
#include "pointveil/transforms/scene.h"
#include "support/support.h"

namespace pointveil::test {

/// `kind` is "unet" for a sparse U-Net or "eq" for an EQ-Net.
inline EncoderMaker tiny_scene_encoder(const std::string& kind, int64_t inputs) {
  if (kind != "unet" && kind != "eq") throw Error("there is no tiny encoder '{}'", kind);
  return [=]() -> std::shared_ptr<Encoder> {
    if (kind == "unet")
      return std::make_shared<SparseUnet>(SparseUnetOptions{{8, 12, 16}, 1}, inputs);
    const QNetOptions q_net{{12, 4, 16, 0, {.range = 8}}, /*neighbours=*/6, /*rounds=*/2};
    return std::make_shared<EqNet>(EqNetOptions{{8, 8, 12, 16}, 1, 0.1, q_net}, inputs);
  };
}

/// Points in a cube of 20 m, with the standard attributes, and labels of -1, 0 or 1.
inline PointCloud random_crop(int64_t points, Random& random) {
  const Tensor attributes = at::rand({points, transforms::kAttributes}, random.generator());
  attributes.slice(1, transforms::kReturnNumber).mul_(2).ceil_();
  // On a lattice of eighths, so that a shift is exact.
  return {.xyz = (at::rand({points, 3}, random.generator()) * 160).floor() / 8,
          .fields = {{"attributes", attributes},
                     {"label", at::randint(-1, 2, {points}, random.generator(), at::kLong)},
                     {"weight", at::ones({points})}}};
}

/// Prepares a batch in which every cloud gets the same random numbers.
inline Batch prepared(const Task& task, const std::vector<PointCloud>& clouds) {
  std::vector<Sample> samples;
  for (const PointCloud& cloud : clouds) {
    Random random("prepare");
    task.prepare(samples.emplace_back(cloud), random);
  }
  return Batch(samples);
}

}  // namespace pointveil::test
