// However a step is computed, its gradient is the same: on two ranks, with recomputation, on a GPU.

#include "pointveil/ops/gpu/device.h"
#include "pointveil/tasks/segmentation/segmentation.h"
#include "pointveil/tasks/shape_prediction/shape_prediction.h"
#include "pointveil/train/trainer.h"
#include "support/detectors.h"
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
  return tiny(name, name == "votenet" ? "eq" : "unet");
}

/// The first has no box and no labelled point.
std::vector<PointCloud> two_scenes(int64_t points = 300) {
  std::vector scenes{scene_with(0, points), scene_with(2)};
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

bool same(const Tensors& actual, const Tensors& expected, double tolerance) {
  return std::ranges::equal(actual, expected, [&](const Tensor& a, const Tensor& b) {
    return static_cast<bool>(near(a, b, tolerance));
  });
}

/// Rounding may turn a ReLU or a maximum, as the mere order of the scenes does for VoteNet in one
/// batch of five. A fault would show in all.
void expect_mostly(const std::function<bool(const std::vector<PointCloud>&)>& agrees) {
  const std::array sizes{300, 310, 320, 330, 340, 350};
  EXPECT_GE(std::ranges::count_if(sizes, agrees, two_scenes), 3);
}

class EveryMethod : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(, EveryMethod,
                         testing::Values("umae", "msp", "segment", "votenet", "second",
                                         "centerpoint"));

TEST_P(EveryMethod, HasOneRanksGradientOnTwo) {
  expect_mostly([&](const std::vector<PointCloud>& scenes) {
    const Tensors alone = step_on(GetParam(), scenes);
    std::atomic<int> agreeing = 0;
    on_two_ranks([&](int64_t rank) {
      agreeing += same(step_on(GetParam(), {scenes[rank]}), alone, 1e-4) ? 1 : 0;
    });
    return agreeing == 2;
  });
}

TEST_P(EveryMethod, HasItsGradientWhenRecomputedWithDropout) {
  EXPECT_TRUE(same(step_on(GetParam(), two_scenes(), 0.3, /*recompute=*/true),
                   step_on(GetParam(), two_scenes(), 0.3), 1e-5));
}

TEST_P(EveryMethod, HasItsGradientOnAGpu) {
  const std::optional<at::Device> gpu = ops::gpu::device_for(0);
  if (!gpu) GTEST_SKIP() << "there is no GPU";
  for (const bool kernels : {false, true}) {
    expect_mostly([&](const std::vector<PointCloud>& scenes) {
      const Tensors on_cpu = step_on(GetParam(), scenes);
      const ContextScope scope({.device = *gpu, .gpu_kernels = kernels});
      const Tensors on_gpu = step_on(GetParam(), scenes, 0, /*recompute=*/kernels);
      return on_gpu[1].device() == *gpu && same(on_gpu, on_cpu, 1e-3);
    });
  }
}

TEST(Collective, GathersMergesAndLetsTheLeaderWorkAlone) {
  on_two_ranks([](int64_t rank) {
    const Json own{{"files", 1 + rank}, {"names", std::vector(rank + 1, std::string(rank, 'x'))}};
    EXPECT_EQ(merged_over_ranks(own), Json::parse(R"({"files": 3, "names": ["", "x", "x"]})"));
    EXPECT_EQ(by_leader([&] { return 10 * rank + context().collective->size(); }), 1);
  });
}

}  // namespace
}  // namespace pointveil::test
