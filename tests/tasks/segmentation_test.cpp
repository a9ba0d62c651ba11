#include "pointveil/tasks/semantic_segmentation/segmentation.h"

#include "pointveil/encoders/hypercolumn_unet.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

TEST(Segmentation, APartialLabelHasTheProbabilityOfTheClassesThatItAllows) {
  const transforms::SceneInput input{.voxel = 1, .features = "local"};
  const auto encoder = [&] {
    return std::make_shared<HypercolumnUnet>(HypercolumnUnetOptions{{8, 8}, {1, 1}},
                                             input.feature_count());
  };
  Segmentation task(encoder, {.classes = {2, 5, 6, 9}, .kept_classes = 1}, input);
  task.initialise(0);
  // Every point gets the probabilities 0.1, 0.2, 0.3 and 0.4.
  task.weights().at("classify.weight").detach().zero_();
  task.weights().at("classify.bias").detach().copy_(at::tensor({1.F, 2.F, 3.F, 4.F}).log());

  // A class, "any class but 2", "any class but 2 or 6", and no label.
  Random random("partial");
  Sample sample(
      {.xyz = normal({4, 3}, random),
       .fields = {
           {"attributes", at::full({4, transforms::kAttributes}, NAN)},
           {"label", at::tensor({1L, -1L, -1L, -1L})},
           {"weight", at::ones({4})},
           {"excluded",
            at::tensor({0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0}).view({4, 4}) > 0}}});
  task.prepare(sample, random);
  const Loss loss = task.losses(Batch({&sample, 1})).at("cross_entropy");
  EXPECT_EQ(loss.count, 3);
  EXPECT_NEAR(loss.sum.item<double>(), -std::log(0.2 * 0.9 * 0.6), 1e-5);

  loss.sum.backward();
  // Each point adds p - q, where q is p renormalised over the allowed classes.
  const Tensor expected = at::tensor({0.3F, 0.6F - 1 - 2.F / 9 - 1.F / 3, 0.9F - 1.F / 3, 0.F});
  EXPECT_TRUE(near(task.named_parameters()["classify.bias"].grad(), expected));
}

}  // namespace
}  // namespace pointveil::test
