#include "pointveil/tasks/pretrain/msp/shape_prediction.h"

#include <set>

#include "pointveil/tasks/pretrain/msp/cube_mask.h"
#include "support/scenes.h"

namespace pointveil::test {
namespace {

TEST(CubeMask, MasksWholeCubesAtTheMaskRatio) {
  for (int64_t seed = 0; seed < 10; ++seed) {
    Random random("cubes", {seed});
    const Tensor xyz = at::rand({20 + random.below(300), 3}, random.generator()) * 12;
    const double ratio = seed == 0 ? 0.001 : seed == 1 ? 0.999 : random.uniform();
    const Tensor hidden = mask_cubes(xyz, 3, ratio, random);
    std::array<std::set<std::vector<int64_t>>, 2> cubes;
    for (int64_t i = 0; i < xyz.size(0); ++i)
      cubes.at(hidden[i].item<int>()).insert(as_vector((xyz[i] / 3).floor()));
    for (const auto& cube : cubes[1]) EXPECT_FALSE(cubes[0].contains(cube));
    const int64_t all = std::ssize(cubes[0]) + std::ssize(cubes[1]);
    EXPECT_EQ(cubes[1].size(), std::clamp<int64_t>(std::llround(ratio * all), 1, all - 1));
  }
}

TEST(ShapeDecoder, KeepsMaskedPointsIndependentOnlyUnderCrossAttention) {
  Random random("decoder");
  const Tensor features = normal({30, 5}, random);
  const auto visible = ops::Scenes::one(normal({30, 3}, random) * 3);
  const Tensor hidden = normal({20, 3}, random) * 3;
  for (const std::string attention : {"cross", "cross++", "self"}) {
    ShapeDecoder decoder({attention, 2, 8, {12, 2, 16, 0, {.range = 8}}}, 5);
    decoder.initialise(0);
    const Tensor all = decoder(features, visible, ops::Scenes::one(hidden));
    const Tensor few = decoder(features, visible, ops::Scenes::one(hidden.slice(0, 0, 3)));
    EXPECT_EQ(static_cast<bool>(near(few, all.slice(0, 0, 3))), attention != "self") << attention;

    const auto twice = [](const Tensor& xyz, int64_t first) {
      return ops::Scenes{at::cat({xyz.slice(0, 0, first), xyz}),
                         at::tensor({int64_t{0}, first, first + xyz.size(0)})};
    };
    const Tensor batched = decoder(at::cat({-features.slice(0, 0, 4), features}),
                                   twice(visible.xyz, 4), twice(hidden, 7));
    EXPECT_TRUE(near(batched.slice(0, 7), all)) << attention;
  }
}

TEST(Teacher, HasNoSpreadOnceEachScenesFeaturesCollapse) {
  const Tensor features = at::tensor({1.F, 0.F, -1.F, 0.F, 0.F, 1.F, 0.F, 1.F}).view({4, 2});
  const auto spread = [&](const std::vector<int64_t>& offsets) {
    return Teacher::spread(features, at::tensor(offsets)).item<double>();
  };
  EXPECT_DOUBLE_EQ(spread({0, 2, 4}), 0.5);  // 1 for the opposite pair, and 0 for the equal one
  EXPECT_NEAR(spread({0, 4}), std::sqrt(0.75), 1e-6);
}

/// The parameters are the encoder and the kind of input features.
class MaskedShapes : public testing::TestWithParam<std::pair<std::string, std::string>> {
 protected:
  MaskedShapes()
      : task_(tiny_scene_encoder(GetParam().first, input_.feature_count()), options(), input_) {
    task_.initialise(0);
  }

  static ShapePredictionOptions options() {
    return {.cube = 5,
            .keypoints = 200,
            .targets = {.point_set = 2, .echo = 1, .bins = {.radius = 4}, .set_size = 6},
            .decoder = {"self", 2, 8, {12, 2, 16, 0, {.range = 8}}}};
  }

  /// The mask and the scene that `prepare` draws.
  std::pair<PointCloud, Tensor> masked(const PointCloud& crop) const {
    Random random("prepare");
    const PointCloud scene = input_.augmented(crop, random);
    return {scene, mask_cubes(scene.xyz, 5, 0.6, random)};
  }

  Tensor tokens(const PointCloud& crop) const {
    return task_.encoder().encode(prepared(task_, {crop})).features;
  }

  Random random_{"masked"};
  transforms::SceneInput input_{.voxel = 1, .features = GetParam().second, .elastic = 0};
  ShapePrediction task_;
};

INSTANTIATE_TEST_SUITE_P(All, MaskedShapes,
                         testing::Values(std::pair("unet", "local"), std::pair("eq", "paper")));

TEST_P(MaskedShapes, LeakNoMaskedPointToTheEncoder) {
  const PointCloud crop = random_crop(1500, random_);
  const auto [scene, hidden] = masked(crop);
  const auto recoloured = [&](const Tensor& which) {
    PointCloud other = crop;
    other.fields["attributes"] = at::where(which.unsqueeze(1), 3, crop.fields.at("attributes"));
    return other;
  };
  EXPECT_TRUE(tokens(recoloured(hidden)).equal(tokens(crop)));
  EXPECT_FALSE(tokens(recoloured(~hidden)).equal(tokens(crop)));

  // Nor does its position leak: the input is that of a scene which never had the hidden points.
  std::array alone{Sample(input_.add_features(scene.select((~hidden).nonzero().flatten())))};
  task_.encoder().prepare(alone[0], random_);
  EXPECT_TRUE(task_.encoder().encode(Batch(alone)).features.equal(tokens(crop)));
}

TEST_P(MaskedShapes, MatchReferenceLosses) {
  const PointCloud crop = random_crop(1500, random_);
  const PointCloud scene = masked(crop).first;
  const Batch batch = prepared(task_, {crop});
  const Tensor& positions = batch.packed("hidden");
  EXPECT_EQ(positions.size(0) + batch.packed("visible").size(0), 200);
  const Tensor distances = (positions.unsqueeze(1) - scene.xyz).norm(2, 2);
  const Tensor attributes = gather_rows(scene.fields.at("attributes"), distances.argmin(1));

  const NamedTensors predicted = task_.predict(batch);
  const Losses losses = task_.losses(batch);
  const auto mean = [&](const std::string& name) {
    return losses.at(name).sum / losses.at(name).count;
  };
  EXPECT_TRUE(
      near(mean("colour"), at::mse_loss(predicted.at("colour"), attributes.slice(1, 0, 3))));
  const Tensor occupied = ops::shape_context(positions, scene.xyz, {.radius = 4}).to(at::kFloat);
  EXPECT_TRUE(near(mean("shape_context"),
                   at::binary_cross_entropy(predicted.at("shape_context").sigmoid(), occupied)));

  // The teacher starts as the student, on the whole scene.
  const Tensor teacher_features =
      task_.encoder().query_points(input_.add_features(scene), distances.argmin(1),
                                   [](const Tensor& features, const Tensor&) { return features; });
  EXPECT_TRUE(
      near(mean("deep_feature"),
           1 - at::cosine_similarity(predicted.at("deep_feature"), teacher_features).mean()));

  Tensor chamfer = at::zeros({});
  for (int64_t i = 0; i < positions.size(0); ++i) {
    const Tensor truth = (scene.xyz.index({distances[i] < 4}) - positions[i]) / 4;
    const Tensor squared = (predicted.at("point_set")[i].view({-1, 1, 3}) - truth).square().sum(2);
    chamfer = chamfer + squared.amin(0).mean() + squared.amin(1).mean();
  }
  EXPECT_TRUE(near(losses.at("point_set").sum, chamfer, 1e-4));
  EXPECT_EQ(losses.at("point_set").weight, 2);
  EXPECT_EQ(losses.at("teacher_spread").weight, 0);
}

TEST_P(MaskedShapes, UpdateTheTeacherByEmaAndNeverByAGradient) {
  Tensor total = at::zeros({});
  for (const auto& entry : task_.losses(prepared(task_, {random_crop(500, random_)})))
    total = total + entry.second.sum;
  total.backward();
  const NamedTensors weights = task_.weights();
  const std::string name = task_.encoder().named_parameters().front().key();
  const Tensor student = weights.at("encoder." + name);
  const Tensor teacher = weights.at("teacher.encoder." + name);
  EXPECT_GT(student.grad().abs().sum().item<float>(), 0);
  EXPECT_FALSE(teacher.grad().defined());

  for (const auto& [steps, student_weight] : {std::pair(90'000, 0.001), {200, 0.1}}) {
    teacher.zero_();
    task_.after_update(steps);
    EXPECT_TRUE(near(teacher, student * student_weight, 1e-4));
  }
}

TEST_P(MaskedShapes, HaveNoLossForASingleCubeOrAMissingAttribute) {
  for (const auto& [name, loss] : task_.losses(prepared(task_, {random_crop(1, random_)}))) {
    EXPECT_EQ(loss.sum.item<float>(), 0) << name;
  }
  const PointCloud grey = random_crop(300, random_);
  grey.fields.at("attributes").slice(1, 0, 3).fill_(NAN);
  const Losses losses = task_.losses(prepared(task_, {grey}));
  EXPECT_EQ(losses.at("colour").count, 0);
  EXPECT_EQ(losses.at("colour").sum.item<float>(), 0);
  EXPECT_EQ(losses.at("echo").count, losses.at("shape_context").count);
}

TEST(ShapePrediction, HasThePapersPredictor) {
  const ShapePrediction task([] { return std::make_shared<EqNet>(EqNetOptions{}, 6); }, {}, {});
  EXPECT_EQ(task.weights().at("predictor.weight").sizes(), at::IntArrayRef({763, 576}));
}

}  // namespace
}  // namespace pointveil::test
