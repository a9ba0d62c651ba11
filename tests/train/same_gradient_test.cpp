// However a step is computed, its gradient is the same: on two ranks, with recomputation, by
// the reference ops, and on a GPU.

#include "pointveil/ops/gpu/device.h"
#include "pointveil/tasks/pretrain/contrastive/scene_contexts.h"
#include "pointveil/tasks/pretrain/msp/shape_prediction.h"
#include "pointveil/tasks/semantic_segmentation/segmentation.h"
#include "pointveil/train/trainer.h"
#include "support/detectors.h"
#include "support/ties.h"
#include "support/tiny_umae.h"

namespace pointveil::test {
namespace {

/// `dropping` is for methods that have dropout.
std::shared_ptr<Task> tiny_method(const std::string& name, double dropping) {
  const transforms::SceneInput input = still_input();
  const EncoderMaker encoder = tiny_scene_encoder("eq", input.feature_count());
  if (name == "umae") {
    PointUmaeOptions options = tiny_umae();
    options.drop_path = dropping;
    return tiny_task(options);
  }
  if (name == "msp") {
    Json values{{"cube", 4},   {"keypoints", 100}, {"blocks", 2},       {"neighbours", 6},
                {"width", 12}, {"heads", 2},       {"feed_forward", 8}, {"dropout", dropping}};
    return std::make_shared<ShapePrediction>(
        encoder, Settings(values, "task").parse<ShapePredictionOptions>(), input);
  }
  if (name == "segment")
    return std::make_shared<Segmentation>(encoder, SegmentationOptions{.classes = {0, 1}}, input);
  if (name == "contexts")
    return std::make_shared<SceneContexts>(encoder, SceneContextsOptions{{.pairs = 40}}, input);
  return tiny(name, name == "votenet" ? "eq" : "unet", /*least_score=*/0, dropping);
}

/// The first has no box and no labelled point.
std::vector<PointCloud> two_scenes(int64_t draw = 0) {
  std::vector scenes{scene_with(0, 100, draw), scene_with(2, 150, draw)};
  scenes[0].fields["label"].fill_(-1);
  return scenes;
}

/// After one step: the loss, the gradient, and the batch norms' statistics.
Tensors step_on(const std::string& name, const std::vector<PointCloud>& clouds, double dropping = 0,
                bool recompute = false) {
  struct OneBatch final : BatchSource {
    explicit OneBatch(Batch given) : batch(std::move(given)) {}
    Batch next() override { return batch; }
    Batch batch;
  };
  const std::shared_ptr<Task> task = tiny_method(name, dropping);
  task->initialise(0);
  OneBatch batches(prepared(*task, clouds));
  const double loss = Trainer(*task, {.batch = 2, .recompute = recompute}, 2).step(batches).loss;
  Tensors gradients;
  Tensors buffers;
  for (const Tensor& parameter : task->parameters()) {
    if (parameter.requires_grad()) gradients.push_back(parameter.grad().flatten());
  }
  for (const Tensor& buffer : task->buffers()) buffers.push_back(buffer.flatten());
  return {at::full({1}, loss), at::cat(gradients), at::cat(buffers)};
}

void expect_same(const Tensors& actual, const Tensors& expected, double tolerance) {
  EXPECT_TRUE(near(actual[0], expected[0], tolerance)) << "the loss";
  EXPECT_TRUE(near(actual[1], expected[1], tolerance)) << "the gradient";
  EXPECT_TRUE(near(actual[2], expected[2], tolerance)) << "the statistics";
}

/// The first three batches whose gradient rounding cannot decide. Every one of them must agree.
const std::vector<std::vector<PointCloud>>& batches_clear_of_ties(const std::string& name) {
  constexpr size_t kBatches = 3;
  constexpr int64_t kMaxDraws = 300;
  static std::map<std::string, std::vector<std::vector<PointCloud>>> known;
  auto& found = known[name];
  for (int64_t draw = 0; found.size() < kBatches; ++draw) {
    if (draw == kMaxDraws)
      throw Error("too few batches of {} are clear of ties: make its model smaller", name);
    const std::shared_ptr<Task> task = tiny_method(name, 0);
    task->initialise(0);
    if (is_clear_of_ties(*task, prepared(*task, two_scenes(draw))))
      found.push_back(two_scenes(draw));
  }
  return found;
}

class EveryMethod : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(, EveryMethod,
                         testing::Values("umae", "msp", "contexts", "segment", "votenet",
                                         "groupfree", "3detr", "second", "centerpoint"));

TEST(TinyMethod, RefusesAnUnknownName) {
  EXPECT_THAT([] { tiny_method("new-method", 0); }, fails_with("no tiny model of 'new-method'"));
}

TEST_P(EveryMethod, HasOneRanksGradientOnTwo) {
  for (const std::vector<PointCloud>& scenes : batches_clear_of_ties(GetParam())) {
    const Tensors alone = step_on(GetParam(), scenes);
    on_two_ranks(
        [&](int64_t rank) { expect_same(step_on(GetParam(), {scenes[rank]}), alone, 1e-4); });
  }
}

TEST_P(EveryMethod, HasItsGradientWhenRecomputedWithDropout) {
  expect_same(step_on(GetParam(), two_scenes(), 0.3, /*recompute=*/true),
              step_on(GetParam(), two_scenes(), 0.3), 1e-5);
}

TEST_P(EveryMethod, HasItsGradientByTheReferenceOps) {
  for (const std::vector<PointCloud>& scenes : batches_clear_of_ties(GetParam())) {
    const Tensors by_kernels = step_on(GetParam(), scenes);
    const ContextScope scope({.reference = true});
    expect_same(step_on(GetParam(), scenes), by_kernels, 1e-4);
  }
}

TEST_P(EveryMethod, HasItsGradientOnAGpu) {
  const std::optional<at::Device> gpu = ops::gpu::device_for(0);
  if (!gpu) GTEST_SKIP() << "there is no GPU";
  for (const std::vector<PointCloud>& scenes : batches_clear_of_ties(GetParam())) {
    const Tensors on_cpu = step_on(GetParam(), scenes);
    for (const bool kernels : {false, true}) {
      const ContextScope scope({.device = *gpu, .gpu_kernels = kernels});
      const Tensors on_gpu = step_on(GetParam(), scenes, 0, /*recompute=*/kernels);
      EXPECT_EQ(on_gpu[1].device(), *gpu);
      expect_same(on_gpu, on_cpu, 1e-3);
    }
  }
}

TEST(Collective, GathersMergesAndLetsTheLeaderWorkAlone) {
  on_two_ranks([](int64_t rank) {
    const Json own{{"files", 1 + rank}, {"names", std::vector(rank + 1, std::string(rank, 'x'))}};
    EXPECT_EQ(merged_over_ranks(own), Json::parse(R"({"files": 3, "names": ["", "x", "x"]})"));
    EXPECT_EQ(run_on_leader([&] { return 10 * rank + context().collective->size(); }), 1);
  });
}

}  // namespace
}  // namespace pointveil::test
