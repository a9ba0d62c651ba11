#include "pointveil/encoders/point_mae.h"
#include "support/tiny_umae.h"

namespace pointveil::test {
namespace {

/// Whether each of `points` is one of `among`.
Tensor is_among(const Tensor& points, const Tensor& among) {
  return points.unsqueeze(1).eq(among).all(2).any(1);
}

Tensor loss_and_gradients(Task& task, const Batch& batch) {
  const Tensor loss = task.losses(batch).at("chamfer").sum;
  Tensors all = torch::autograd::grad({loss}, task.parameters());
  all.push_back(loss.detach());
  for (Tensor& part : all) part = part.flatten();
  return at::cat(all);
}

TEST(Reconstruction, BuildsCoarseScalesFromVisibleCentresAlone) {
  Random random("masks");
  const Batch batch = batch_of(*tiny_task(), {normal({200, 3}, random)});
  const Tensor& visible = batch.packed("centres0");
  EXPECT_EQ(visible.size(0), 8);
  EXPECT_EQ(batch.packed("hidden_centres").size(0), 8);
  EXPECT_FALSE(is_among(batch.packed("hidden_centres"), visible).any().item<bool>());
  EXPECT_EQ(is_among(batch.packed("centres1"), visible).sum().item<int64_t>(), 4);
  EXPECT_EQ(is_among(batch.packed("centres2"), batch.packed("centres1")).sum().item<int64_t>(), 2);
}

TEST(Reconstruction, DrawsTheScalesOfAHierarchicalEncoderAlone) {
  Random random("scales");
  const PointCloud cloud{.xyz = normal({200, 3}, random)};
  const auto titles = [&](Task& task) {
    std::vector<std::string> all;
    for (const Picture& picture : task.explain(cloud, random)) all.push_back(picture.title);
    return all;
  };
  EXPECT_THAT(titles(*tiny_task()), testing::IsSupersetOf({"Scale 1: 8 of 16 tokens visible",
                                                           "Scale 2: 4 of 8 tokens visible",
                                                           "Scale 3: 2 of 4 tokens visible"}));

  Reconstruction flat(std::make_shared<PointMae>(
                          PointMaeOptions{.patches = 8, .neighbours = 4, .width = 12, .depth = 3}),
                      {});
  flat.initialise(0);
  EXPECT_THAT(titles(flat), testing::ElementsAre("Input", "Mask", "Prediction"));
}

TEST(Reconstruction, PredictsWithoutSeeingTheHiddenPoints) {
  Random random("leak");
  const auto task = tiny_task();
  const Batch batch = batch_of(*task, {normal({200, 3}, random)});
  const auto predicted = [&] { return task->predict(batch); };
  const Tensor before = predicted();
  batch.packed("hidden_patches").add_(1);
  EXPECT_TRUE(predicted().equal(before));
  batch.packed("patches").mul_(-1);
  EXPECT_FALSE(predicted().equal(before));
}

TEST(Reconstruction, HasTheSameGradientsOnEveryBackEndAndNearlySoInBf16) {
  Random random("back ends");
  const auto task = tiny_task();
  const Batch batch = batch_of(*task, normal({6, 100, 3}, random).unbind());
  Tensor expected;
  for_each_back_end([&] {
    const Tensor actual = loss_and_gradients(*task, batch);
    if (!expected.defined()) expected = actual;
    EXPECT_LT(((actual - expected).norm() / expected.norm()).item<float>(), 1e-4);
  });
  const ContextScope scope({.precision = Precision::kBf16});
  // Rounding changes which point wins a maximum, so only the direction is compared.
  const Tensor rounded = loss_and_gradients(*task, batch);
  EXPECT_FALSE(rounded.equal(expected));
  EXPECT_GT(at::cosine_similarity(rounded, expected, 0).item<float>(), 0.95);
  EXPECT_TRUE(near(rounded[-1], expected[-1], 2e-3));  // the loss
}

}  // namespace
}  // namespace pointveil::test
