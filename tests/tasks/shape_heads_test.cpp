#include "pointveil/encoders/point_mae.h"
#include "pointveil/metrics/part_iou.h"
#include "pointveil/tasks/classification/classification.h"
#include "pointveil/tasks/part_segmentation/part_segmentation.h"
#include "pointveil/tasks/pretrain/mae/masking.h"
#include "support/tiny_umae.h"

namespace pointveil::test {
namespace {

std::vector<int64_t> codes(int64_t count) { return as_vector(at::arange(count)); }

TEST(PointMae, HasThePublishedParameterCountsAndMacs) {
  const auto encoder = [] { return std::make_shared<PointMae>(PointMaeOptions{}); };
  EXPECT_EQ(encoder()->parameter_count(), 21'825'024);
  EXPECT_EQ(Reconstruction(encoder(), {.mask_ratio = 0.6, .decoder_depth = 4}).parameter_count(),
            29'006'432);
  EXPECT_EQ(Classification(encoder(), {.classes = codes(40)}).parameter_count(), 22'099'752);
  // For each patch: 32 points through the Mini-PointNet, its position, and 12 blocks.
  EXPECT_EQ(encoder()->multiply_adds(),
            int64_t{64} * (32 * 491'904 + 49'536 + 12 * 12 * 384 * 384));
}

TEST(PartSegmentation, HasThePublishedWidths) {
  const PartOptions options{codes(16), codes(50), std::vector<int64_t>(50)};
  const auto inputs_of = [&](const std::shared_ptr<Encoder>& encoder) {
    const NamedTensors weights = PartSegmentation(encoder, options).weights();
    return std::pair(weights.at("point.0.weight").size(1),
                     weights.at("head.linear.0.weight").size(1));
  };
  EXPECT_THAT(inputs_of(std::make_shared<PointMae>(PointMaeOptions{})),
              testing::Pair(3 + 1152, 3392));
  EXPECT_THAT(inputs_of(std::make_shared<PointUmae>(PointUmaeOptions{})),
              testing::Pair(3 + 1344, 1024 + 2 * 1344 + 64));
}

TEST(MlpHead, TreatsGlobalFeaturesAsIfConcatenatedToEachPoint) {
  Random random("head");
  nn::MlpHead head(7, {6, 5}, 3, 0, 0);
  head.initialise(0);
  const Tensor per_point = normal({12, 4}, random);
  const Tensor shared = normal({3, 3}, random);
  EXPECT_TRUE(near(head(per_point, shared),
                   head(at::cat({per_point, shared.repeat_interleave(4, 0)}, 1)), 1e-4));
}

TEST(SmoothedCrossEntropy, GivesTheOtherClassesAllOfTheSmoothing) {
  const Tensor logits = at::tensor({0.5F, 0.25F, 0.25F}).log().unsqueeze(0) + 3;
  // 0.7 ln 2 + 2 x 0.15 ln 4
  EXPECT_NEAR(smoothed_cross_entropy(logits, at::zeros({1}, at::kLong), 0.3).item<double>(),
              1.3 * std::log(2), 1e-6);
}

TEST(PartIou, MatchesAWorkedExample) {
  const auto labels = [](const std::vector<int64_t>& values) { return at::tensor(values); };
  const std::vector<int64_t> chair{0, 1, 2};
  PartIou scores;
  scores.add(0, chair, labels({0, 0, 1, 1, -1}),
             labels({0, 1, 1, 1, 2}));                   // 1/2, 2/3, and absent: 1
  scores.add(0, chair, labels({0, 0}), labels({2, 2}));  // 0, 1, 0
  scores.add(4, std::vector<int64_t>{3, 4}, labels({3, 4}), labels({3, 4}));
  const double chairs = 100 * (13.0 / 18 + 1.0 / 3);
  EXPECT_DOUBLE_EQ(scores.instance_miou(), (chairs + 100) / 3);
  EXPECT_DOUBLE_EQ(scores.class_miou(), (chairs / 2 + 100) / 2);
  EXPECT_EQ(scores.iou_of(1), std::nullopt);
}

TEST(BlockMask, MasksContiguousPatchesAlongALine) {
  const Patches line{at::arange(20.F).unsqueeze(1).repeat({1, 3}), at::zeros({20, 1, 3})};
  for (int64_t seed = 0; seed < 10; ++seed) {
    Random random("block", {seed});
    const Tensor hidden = mask_patches(line, "block", 0.4, random).hidden.centres;
    EXPECT_EQ(hidden.size(0), 8);
    EXPECT_EQ((hidden.max() - hidden.min()).item<float>(), 7);
  }
}

}  // namespace
}  // namespace pointveil::test
