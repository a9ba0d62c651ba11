#include <numbers>

#include "pointveil/tasks/pretrain/contrastive/scene_contexts.h"
#include "support/scenes.h"

namespace pointveil::test {
namespace {

const transforms::SceneInput kInput{.voxel = 1, .elastic = 0};

/// The partition of an offset, computed from angles as in the released script; -1 for none.
int64_t partition_by_angles(const Tensor& offset, int64_t partitions) {
  using std::numbers::pi;
  const auto [x, y, z] =
      std::array{offset[0].item<double>(), offset[1].item<double>(), offset[2].item<double>()};
  const double distance = std::hypot(x, y, z);
  if (distance <= 2.5) return -1;
  const auto half_of = [](double angle, double period) {
    return std::fmod(angle + 2 * pi, period) >= period / 2 ? 1 : 0;
  };
  const int64_t sector =
      partitions == 4 ? (z < 0 ? 1 : 0)
                      : 2 * half_of(std::atan2(y, x), 2 * pi) + half_of(std::atan2(y, z), pi);
  return 2 * sector + (distance > 25 ? 1 : 0);
}

TEST(SceneContexts, AverageAnInfoNceLossForEachAnchorAndPartition) {
  Random random("contexts");
  const Tensor xyz = at::cat({normal({18, 3}, random) * 12, normal({4, 3}, random) / 2});
  const Tensor logits = normal({22, 22}, random);
  for (const int64_t partitions : {4, 8}) {
    Tensors terms;
    for (int64_t i = 0; i < 22; ++i) {
      std::vector<Tensors> candidates(partitions, {logits[i][i]});
      for (int64_t j = 0; j < 22; ++j) {
        const int64_t partition = partition_by_angles(xyz[j] - xyz[i], partitions);
        if (partition >= 0) candidates[partition].push_back(logits[i][j]);
      }
      for (const Tensors& row : candidates) terms.push_back(-at::stack(row).log_softmax(0)[0]);
    }
    EXPECT_TRUE(near(SceneContexts::partitioned_loss(logits, xyz, {.partitions = partitions}),
                     at::stack(terms).mean()));
  }
}

TEST(PointContrast, MatchesEachPointWithItselfInTheOtherView) {
  Random random("contrast");
  PointContrast task(tiny_scene_encoder("unet", 6), {.pairs = 40}, kInput);
  task.initialise(0);
  const Batch batch = prepared(task, {random_crop(200, random), random_crop(7, random)});

  // Without elastic distortion one view is an affine map of the other, if the pairs are right.
  const Tensor first = at::constant_pad_nd(batch.packed("first/pairs").slice(0, 0, 40), {0, 1}, 1);
  const Tensor second = batch.packed("second/pairs").slice(0, 0, 40);
  EXPECT_TRUE(near(first.mm(first.pinverse()).mm(second), second, 1e-3));
  EXPECT_FALSE(near(first.slice(1, 0, 3), second, 1e-2));

  const auto features = [&](const std::string& view) {
    const Batch inner = batch.nested(view);
    const Tensor all = task.encoder().encode(inner).query(ops::Scenes::in(inner, "pairs")).features;
    const Tensor projected =
        at::linear(at::cat({all.slice(0, 0, 20), all.slice(0, 40)}),
                   task.weights().at("head.weight"), task.weights().at("head.bias"));
    return projected / projected.norm(2, 1, true);
  };
  const Loss loss = task.losses(batch).at("contrast");
  EXPECT_EQ(loss.count, 27);
  EXPECT_TRUE(near(
      loss.sum / 27,
      at::cross_entropy_loss(features("first").mm(features("second").t()) / 0.4, at::arange(27))));
}

}  // namespace
}  // namespace pointveil::test
