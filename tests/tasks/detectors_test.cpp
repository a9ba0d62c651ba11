#include <torch/utils.h>

#include <cstring>
#include <numbers>
#include <set>

#include "pointveil/ops/boxes.h"
#include "pointveil/tasks/detection/losses.h"
#include "pointveil/tasks/detection/outdoor/anchors.h"
#include "support/detectors.h"

namespace pointveil::test {
namespace {

constexpr double kPi = std::numbers::pi;
constexpr double kLn2 = std::numbers::ln2;

double mean(const Losses& losses, const std::string& name) {
  return losses.at(name).sum.item<double>() / losses.at(name).count;
}

class EveryDetector : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(, EveryDetector,
                         testing::Values("votenet", "groupfree", "3detr", "second", "centerpoint"));

TEST_P(EveryDetector, LearnsScenesWithoutBoxesAsBackground) {
  for (const char* encoder : {"eq", "unet"}) {
    const auto detector = tiny(GetParam(), encoder);
    detector->initialise(0);
    for (const auto& scenes :
         {std::vector{scene_with(0), scene_with(2)}, {scene_with(0)}, {scene_with(0, 1)}}) {
      detector->zero_grad();
      Tensor total = at::zeros({});
      for (const auto& [name, loss] : detector->losses(prepared(*detector, scenes)))
        total = total + loss.sum;
      total.backward();
      EXPECT_GT(total.item<double>(), 0);
      for (const auto& parameter : detector->named_parameters())
        EXPECT_TRUE(!parameter->grad().defined() || all_finite(parameter->grad()))
            << parameter.key();
    }
  }
}

TEST_P(EveryDetector, HasLossesThatAddUpOverScenes) {
  const auto detector = tiny(GetParam());
  detector->initialise(0);
  detector->eval();
  const std::vector scenes{scene_with(1), scene_with(0), scene_with(2)};
  const Losses together = detector->losses(prepared(*detector, scenes));
  std::map<std::string, std::pair<double, double>> apart;
  for (const PointCloud& scene : scenes) {
    for (const auto& [name, loss] : detector->losses(prepared(*detector, {scene}))) {
      apart[name].first += loss.sum.item<double>();
      apart[name].second += loss.count;
    }
  }
  for (const auto& [name, loss] : together) {
    EXPECT_NEAR(loss.sum.item<double>(), apart[name].first, 1e-3 * apart[name].first) << name;
    EXPECT_EQ(loss.count, apart[name].second) << name;
  }
}

TEST_P(EveryDetector, IsUnchangedByMapCoordinatesAndAppliesTheScoreThreshold) {
  const auto detector = tiny(GetParam());
  detector->initialise(0);
  detector->eval();
  PointCloud scene = scene_with(0, 2000);
  const Detections here = detector->detect(scene);
  ASSERT_GT(here.boxes.size(0), 0);
  scene.origin = {500'000, 5'000'000, 100};
  EXPECT_TRUE(near(centres_of(detector->detect(scene).boxes) - at::tensor(scene.origin),
                   centres_of(here.boxes)));

  const auto strict = tiny(GetParam(), "eq", /*least_score=*/1);
  strict->load_weights(detector->weights());
  strict->eval();
  EXPECT_EQ(strict->detect(scene).class_scores.sizes(), (at::IntArrayRef{0, 2}));
}

// A model that is built and not initialised has weights of 0, and so logits of 0.
TEST(Detectors, MatchWorkedLossesWithZeroWeights) {
  const auto of = [](const std::string& head, const PointCloud& scene) {
    const auto detector = tiny(head);
    return detector->losses(prepared(*detector, {scene}));
  };
  EXPECT_NEAR(mean(of("votenet", scene_with(0)), "objectness"), 0.2 * kLn2, 1e-6);
  EXPECT_NEAR(mean(of("groupfree", scene_with(0)), "objectness"), 0.75 * 0.25 * kLn2, 1e-6);
  // Four of the 64 keypoints are central.
  EXPECT_NEAR(mean(of("groupfree", scene_with(1)), "sampling"),
              (4 * 0.25 + 60 * 0.75) / 64 * 0.25 * kLn2, 1e-6);

  const Losses detr = of("3detr", scene_with(2));
  EXPECT_NEAR(mean(detr, "class"), std::log(3), 1e-6);
  EXPECT_EQ(detr.at("class").count, 2 * (2 + 14 * 0.25));
  EXPECT_NEAR(mean(detr, "heading_bin"), std::log(12), 1e-6);
  EXPECT_NEAR(mean(of("second", scene_with(2)), "direction"), kLn2, 1e-6);

  const auto centres = tiny("centerpoint");
  const Batch batch = prepared(*centres, {scene_with(1)});
  const Tensor heat = batch.packed("heat");
  EXPECT_EQ(heat.gt(0).sum().item<int64_t>(), 25);
  EXPECT_NEAR(heat.masked_fill(heat == 1, 0).max().item<double>(), std::exp(-18. / 25), 1e-6);
  EXPECT_NEAR(mean(centres->losses(batch), "heat"),
              (1 + (1 - heat).pow(4).sum().item<double>()) * 0.25 * kLn2, 1e-3);
}

TEST(IndoorDetector, ScalesTheLearningRateOfQNetsAndItsDecoderAlone) {
  const Json options{{"keypoints", 64}, {"proposals", 16}, {"layers", 1}, {"attention_rate", 0.1}};
  const auto scaled_modules = [&](const std::string& encoder) {
    const auto detector = built<GroupFree, GroupFreeOptions>(options, encoder);
    std::set<std::string> modules;
    for (const std::string& path : detector->named_parameters().keys()) {
      const size_t end = path.find('.', path.starts_with("encoder.") ? std::strlen("encoder.") : 0);
      if (detector->learning_rate_scale(path) != 1) modules.insert(path.substr(0, end));
    }
    return modules;
  };
  EXPECT_THAT(scaled_modules("eq"), testing::ElementsAre("decoder", "encoder.q_nets"));
  EXPECT_THAT(scaled_modules("unet"), testing::ElementsAre("decoder"));
}

TEST(BoxCoder, HasThePublishedWidthsAndDecodesExactOutputs) {
  EXPECT_EQ(2 + BoxCoder(at::ones({18, 3}), {1}).width(), 97);
  EXPECT_EQ(2 + BoxCoder(at::ones({10, 3}), {12}).width(), 79);

  // With four bins, a yaw of -100° is in the last, at -10° or 2/9 of half a bin.
  const BoxCoder coder(at::tensor({1.F, 1.F, 1.F, 2.F, 1.F, 4.F}).view({2, 3}), {4});
  const Tensor outputs = at::tensor({1.,  0., 0.,      /*bins*/ 0.,    0.,  0., 50., 9.,
                                     9.,  9., -2. / 9, /*sizes*/ 0.,   50., 9., 9.,  9.,
                                     0.5, 0., -0.5,    /*classes*/ 0., 50.})
                             .unsqueeze(0);
  const Tensor position = at::ones({1, 3});
  const Tensor box = as_tensor(std::array{Box{{2, 1, 1}, {3, 1, 2}, 260 * kPi / 180}});
  EXPECT_TRUE(near(coder.boxes(outputs, position), box));
  const BoxCoder::Errors errors = coder.errors(
      outputs, position, box - 2 * kPi * at::eye(7, at::kDouble)[6], at::ones({1}, at::kLong));
  for (const Tensor& error : {errors.centre, errors.heading.bin, errors.heading.residual,
                              errors.size_class, errors.size, errors.semantic_class})
    EXPECT_LT(error.abs().max().item<double>(), 1e-6);
}

TEST(HeadingBins, ByAxisNeedTheFacingOnlyToChooseAnEnd) {
  const HeadingBins coder{2, /*by_axis=*/true};
  const Tensor yaws = at::linspace(-3, 3, 20);
  const Tensor rough =
      at::stack({(2 * yaws).cos(), (2 * yaws).sin(), (yaws + 1).cos(), (yaws + 1).sin()}, 1);
  EXPECT_GT((coder.decode(rough) - yaws).cos().min().item<double>(), 0.9999);
  EXPECT_LT(coder.errors(rough, yaws).bin.max().item<double>(), 1e-9);
}

TEST(Keypoints, VoteForEachContainingBoxOrForTheCentreOfTheirInstance) {
  const Tensor xyz =
      at::tensor({0.F, 0.F, 0.F, 9.F, 0.F, 0.F, 2.F, 0.F, 0.F, 3.F, 0.F, 0.F}).view({4, 3});
  const std::array boxes{Box{{0.5, 0, 0}, {4, 1, 1}}, Box{{2.5, 0, 0}, {2, 1, 1}}};
  transforms::PreprocessedFrame scene{{.xyz = xyz, .boxes = as_tensor(boxes).to(at::kFloat)}, xyz};
  const auto keypoints = [&] {  // in the order of x = 0, 9, 3, 2
    std::array samples{Sample(scene.cloud)};
    samples[0].add("boxes", scene.cloud.boxes);
    Keypoints::prepare(samples[0], scene, {.count = 4});
    return Keypoints::in(Batch(samples));
  };
  EXPECT_THAT(as_vector(keypoints().owners[0]), testing::ElementsAre(0, -1, 1, 1));
  EXPECT_TRUE(near(keypoints().votes[0][3].select(1, 0), at::tensor({0.5F, -1.5F, 0.5F})));
  // Each keypoint's nearest vote is 0.5 away, and the background point does not count.
  EXPECT_DOUBLE_EQ(keypoints().vote_loss(at::zeros({1, 4, 3}), 1).sum.item<double>(), 1.5);

  scene.cloud.fields["owner"] = at::tensor(std::vector<int64_t>{0, -1, 0, 1});
  EXPECT_THAT(as_vector(keypoints().owners[0]), testing::ElementsAre(0, -1, 1, 0));
  EXPECT_TRUE(near(keypoints().votes[0][3].select(1, 0), at::full({3}, -1.F)));
}

TEST(Anchors, AreAssignedByAxisAlignedBevIou) {
  const auto at_x = [](double x, double yaw = 0) { return Box{{x, 0, 0}, {4, 2, 2}, yaw}; };
  // Their IoUs with the first box: 1, 0.6, 0.45, 1/3 and 1/3. The last is the second's best, at
  // 1/7.
  const Tensor anchors =
      as_tensor(std::vector{at_x(0), at_x(1), at_x(1.5), at_x(2), at_x(0, 1.57), at_x(20)});
  const Tensor boxes = as_tensor(std::vector{at_x(0, kPi - 0.7), at_x(23)});
  EXPECT_THAT(as_vector(AnchorMatch{0.55, 0.4}.assign(anchors, boxes)),
              testing::ElementsAre(0, 0, -2, -1, -1, 1));
}

TEST(Anchors, CorrectAFlippedYawByTheDirectionBin) {
  Random random("anchors");
  const Tensor anchors = normal({50, 7}, random).abs() + 0.5;
  Tensor boxes = normal({50, 7}, random).abs() + 0.5;
  yaws_of(boxes).copy_(at::linspace(-7, 7, 50));
  const Tensor codes = encode_boxes(anchors, boxes) + kPi * at::eye(7)[6];
  const Tensor decoded = decode_boxes(anchors, codes, direction_bins(yaws_of(boxes)));
  EXPECT_TRUE(near(decoded.slice(1, 0, 6), boxes.slice(1, 0, 6)));
  EXPECT_GT((yaws_of(decoded) - yaws_of(boxes)).cos().min().item<double>(), 0.9999);
}

TEST(CenterPoint, HasThePublishedGaussianRadius) {
  EXPECT_NEAR(gaussian_radius(20, 10), -3 + std::sqrt(9 + 72), 1e-12);
}

TEST(BevMap, MakesSparseConvolutionsEqualDense2dOnes) {
  transforms::FrameInput input = still_input();
  input.range = {0, -4, -1, 12, 4, 30};
  const transforms::PreprocessedFrame scene = input.without_augmentation(scene_with(0));
  std::array samples{Sample(scene.cloud)};
  BevMap::of(scene, input, /*cell=*/2, /*border=*/0).add_to(samples[0]);
  const BevBatch maps{Batch(samples)};

  Random random("image");
  const Tensor x = normal({6 * 4, 5}, random);
  const Tensor weight = normal({9, 5, 5}, random);
  const auto image = [](const Tensor& cells, int64_t rows) {
    return cells.t().reshape({5, rows, -1});
  };
  const Tensor kernel = weight.view({3, 3, 5, 5}).permute({3, 2, 0, 1});
  EXPECT_TRUE(near(image(nn::sparse_conv(x, weight, maps.fine), 6),
                   at::conv2d(image(x, 6), kernel, {}, 1, 1)));
  const Tensor coarse = nn::sparse_conv(x, weight, maps.down);
  EXPECT_TRUE(near(image(coarse, 3), at::conv2d(image(x, 6), kernel, {}, 2, 1)));
  const Tensor up = weight.slice(0, 0, 4);
  EXPECT_TRUE(near(
      image(nn::sparse_conv(coarse, up, maps.up), 6),
      at::conv_transpose2d(image(coarse, 3), up.view({2, 2, 5, 5}).permute({2, 3, 0, 1}), {}, 2)));
}

}  // namespace
}  // namespace pointveil::test
