#include "pointveil/transforms/frame.h"
#include "pointveil/transforms/normals.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

using transforms::SceneInput;

/// The six features of unit `normals` [N, 3].
Tensor outer_products(const Tensor& normals) {
  return at::cat({normals.square(), normals * normals.roll(-1, 1)}, 1);
}

Tensor normal_features(const PointCloud& cloud) { return cloud.fields.at("features").slice(1, -6); }

/// Small triangles that face all ways, each as three consecutive points with its normal.
PointCloud random_triangles(int64_t count, Random& random) {
  const Tensor corners = 8 * normal({count, 1, 3}, random) +
                         0.05 * std::get<0>(at::linalg_qr(normal({count, 3, 3}, random)));
  const Tensor normals = l2_normalise_rows(at::linalg_cross(
      corners.select(1, 1) - corners.select(1, 0), corners.select(1, 2) - corners.select(1, 0)));
  const Tensor standard = at::full({3 * count, transforms::kAttributes}, NAN);
  return {.xyz = corners.flatten(0, 1).contiguous(),
          .fields = {{"attributes", at::cat({standard, normals.repeat_interleave(3, 0)}, 1)}}};
}

/// For each point, the largest difference from the features of its triangle's present normal.
Tensor triangle_errors(const Tensor& xyz, const Tensor& features) {
  const auto corner = xyz.view({-1, 3, 3}).unbind(1);
  const Tensor normals =
      l2_normalise_rows(at::linalg_cross(corner[1] - corner[0], corner[2] - corner[0]));
  return (features - outer_products(normals).repeat_interleave(3, 0)).abs().amax(1);
}

TEST(EstimateNormals, AgreesWithBruteForcePca) {
  Random random("pca");
  const Tensor xyz = normal({700, 3}, random) * at::tensor({9.F, 6.F, 1.F}) + 200;
  const Tensor exact = xyz.to(at::kDouble);
  const Tensor rows = std::get<1>(at::cdist(exact, exact).topk(16, 1, /*largest=*/false));
  const Tensor patches = gather_rows(exact, rows) - gather_rows(exact, rows).mean(1, true);
  const Tensor expected = std::get<1>(at::linalg_eigh(patches.mT().bmm(patches))).select(2, 0);
  EXPECT_TRUE(near(outer_products(transforms::estimate_normals(xyz)),
                   outer_products(expected).to(at::kFloat)));
}

TEST(EstimateNormals, AreMissingWhereNoPlaneIsDefined) {
  const Tensor line = at::arange(40.F).outer(at::tensor({1.F, 2.F, 3.F}));
  for (const Tensor& xyz : {line, at::ones({30, 3}), at::ones({1, 3}), at::ones({0, 3})})
    EXPECT_TRUE(transforms::estimate_normals(xyz).isnan().all().item<bool>());
  EXPECT_TRUE(near(transforms::estimate_normals(at::eye(3)).square(), at::ones({3, 3}) / 3));
}

TEST(ReadNormals, FollowShearElasticDistortionAndTerrain) {
  const SceneInput input{.voxel = 1, .normals = "read", .jitter = 0.2, .elastic = 0.5, .slope = 2};
  for (int64_t seed = 0; seed < 8; ++seed) {
    Random random("triangles", {seed});
    const PointCloud crop = random_triangles(300, random);
    const Tensor before = crop.fields.at("attributes").clone();
    const PointCloud view = input.for_training(crop, random);
    // A few triangles straddle a cell of the elastic field, where its Jacobian jumps.
    EXPECT_LT(triangle_errors(view.xyz, normal_features(view)).quantile(0.9).item<float>(), 0.01);
    EXPECT_TRUE(crop.fields.at("attributes").nan_to_num().equal(before.nan_to_num()));
  }
}

TEST(ReadNormals, FollowTtaViewsWhateverTheirSign) {
  Random random("views");
  const SceneInput input{.voxel = 1, .features = "local", .normals = "read"};
  const PointCloud tile = random_triangles(100, random);
  const PointCloud flipped{.xyz = tile.xyz,
                           .fields = {{"attributes", -tile.fields.at("attributes")}}};
  for (int64_t view = 0; view < 4; ++view) {
    const PointCloud cloud = input.for_inference(tile, view);
    EXPECT_LT(triangle_errors(cloud.xyz, normal_features(cloud)).max().item<float>(), 0.005);
    EXPECT_TRUE(near(normal_features(input.for_inference(flipped, view)), normal_features(cloud)));
  }
}

TEST(Normals, OfADetectorFollowItsRotationAndIgnoreTallVoxels) {
  Random random("ramp");
  Tensor ramp = at::rand({900, 3}, random.generator()) * 10;
  ramp.select(1, 2).copy_(ramp.select(1, 0) * 0.75);
  const Tensor attributes = at::constant_pad_nd(at::tensor({-0.6F, 0.F, 0.8F}).expand({900, 3}),
                                                {transforms::kAttributes, 0});
  for (const std::string source : {"read", "estimated"}) {
    transforms::FrameInput input{.voxel_height = 3, .turn = 180, .scale = 0.2};
    input.voxel = 0.5;
    input.normals = source;
    const int64_t width = transforms::kAttributes + (source == "read" ? 3 : 0);
    const auto output = input.augment(
        {.xyz = ramp, .fields = {{"attributes", attributes.slice(1, 0, width)}}}, random);
    const Tensor centred = output.positions - output.positions.mean(0);
    const Tensor expected = std::get<1>(at::linalg_eigh(centred.t().mm(centred))).select(1, 0);
    EXPECT_TRUE(near(normal_features(output.cloud),
                     outer_products(expected.expand({output.cloud.size(), 3})), 1e-3));
  }
}

TEST(Fields, AreStandardisedClippedAndFlagged) {
  const SceneInput input{.voxel = 1,
                         .features = "local",
                         .fields = "nir, Deviation",
                         .field_means = {100, -1},
                         .field_deviations = {20, 0.5}};
  const Tensor values = at::tensor({140.F, NAN, 1e9F, -1.5F}).view({2, 2});
  const PointCloud tile{
      .xyz = at::eye(3).slice(0, 1),
      .fields = {{"attributes", at::constant_pad_nd(values, {transforms::kAttributes, 0})}}};
  const Tensor features = input.for_inference(tile).fields.at("features");
  ASSERT_EQ(features.size(1), input.feature_count());
  EXPECT_THAT(as_vector(features.slice(1, -4).flatten()),
              testing::ElementsAre(2, 1, 0, 0, 10, 1, -1, 1));
  EXPECT_THAT([&] { SceneInput{.fields = "nir"}.for_inference(tile); },
              fails_with("8 attributes, and the model takes 7"));
}

TEST(Channels, AreMatchedByNameToThoseOfAPretrainedModel) {
  const SceneInput pretrained{.colour = false, .normals = "estimated", .fields = "a,b"};
  const SceneInput input{.fields = "B,c"};
  EXPECT_THAT(input.columns_in(pretrained),
              testing::ElementsAre(-1, -1, -1, 3, 4, 5, 14, 15, -1, -1));
}

}  // namespace
}  // namespace pointveil::test
