#include <torch/optim/adamw.h>

#include "pointveil/nn/layers.h"
#include "pointveil/train/loop.h"
#include "support/tiny_umae.h"

namespace pointveil::test {
namespace {

class Batches final : public BatchSource {
 public:
  explicit Batches(std::function<Batch(int64_t)> make, int64_t first = 0)
      : make_(std::move(make)), index_(first) {}
  Batch next() override { return make_(index_++); }

 private:
  std::function<Batch(int64_t)> make_;
  int64_t index_;
};

/// A small task with the difficulties of the scene tasks: ragged batches, two named losses, one of
/// which may have no terms, and an EMA teacher.
class Distillation final : public Task {
 public:
  explicit Distillation(bool with_batch_norm)
      : Task(std::make_shared<PointUmae>(tiny_umae())),
        with_batch_norm_(with_batch_norm),
        student(add<nn::PointMlp>("student", 3, 8, 1)),
        teacher(register_parameter("teacher", at::zeros({1, 8}), /*requires_grad=*/false)) {
    initialise(0);
  }

  void prepare(Sample& sample, Random& /*random*/) const override {
    sample.add("xyz", sample.cloud.xyz);
  }

  Losses losses(const Batch& batch) override {
    const Tensor& xyz = batch.packed("xyz");
    const Tensor hidden = with_batch_norm_ ? student.norm_relu(student.in(xyz)) : student.in(xyz);
    const Tensor prediction = student.out(hidden).squeeze(1);
    const Tensor labelled = xyz.select(1, 2) > 0;
    return {
        {"labels", {((prediction - 1).square() * labelled).sum(), labelled.sum().item<double>()}},
        {"teacher",
         {(prediction - hidden.mv(teacher[0])).square().sum(), static_cast<double>(xyz.size(0)),
          0.5}}};
  }

  void after_update(int64_t /*steps*/) override { teacher.lerp_(student.out.weight, 0.1); }

 private:
  bool with_batch_norm_;

 public:
  nn::PointMlp& student;
  Tensor teacher;
};

TrainOptions steps(int64_t count) {
  return {.length = count, .unit = "steps", .batch = 2, .rate = 0.01, .warmup = 0.2, .stop_at = 1};
}

/// Two clouds of different sizes, of which the first has no labelled point.
Tensors ragged(int64_t step) {
  Random random("ragged", {step});
  return {-normal({5, 3}, random).abs(), normal({40, 3}, random)};
}

NamedTensors copy_of(NamedTensors tensors) {
  for (auto& entry : tensors) entry.second = entry.second.detach().clone();
  return tensors;
}

void expect_equal(const NamedTensors& actual, const NamedTensors& expected) {
  for (const auto& [name, tensor] : expected) EXPECT_TRUE(actual.at(name).equal(tensor)) << name;
}

/// Returns the first step's loss and gradients, where micro-batch i holds the clouds
/// `micro_batches[i]`.
Tensor first_step(bool with_batch_norm, const std::vector<Tensors>& micro_batches) {
  Distillation task(with_batch_norm);
  TrainOptions options = steps(1);
  options.accumulate = std::ssize(micro_batches);
  Batches batches([&](int64_t i) { return batch_of(task, micro_batches[i]); });
  Tensors all{at::full({1}, Trainer(task, options, 2).step(batches).loss)};
  for (const Tensor& parameter : task.student.parameters()) {
    all.push_back(parameter.grad().flatten());
  }
  return at::cat(all);
}

TEST(Trainer, GradientAccumulationOverUnevenMicroBatchesEqualsOneBatch) {
  const Tensors clouds = ragged(0);
  EXPECT_TRUE(near(first_step(false, {{clouds[0]}, {clouds[1]}}), first_step(false, {clouds})));
}

TEST(Trainer, TwoRanksWithSyncBatchNormGiveTheGradientOfOne) {
  const Tensors clouds = ragged(0);
  for_each_back_end([&] {
    const Tensor alone = first_step(true, {clouds});
    on_two_ranks(
        [&](int64_t rank) { EXPECT_TRUE(near(first_step(true, {{clouds[rank]}}), alone)); });
  });
}

TEST(Trainer, StaysFiniteWhenNothingIsLabelled) {
  EXPECT_TRUE(all_finite(first_step(true, {{ragged(0)[0]}})));
}

void check_resumes_exactly(const std::function<std::shared_ptr<Task>()>& build) {
  const auto run = [&](const NamedTensors& from, int64_t until) {
    const auto task = build();
    Trainer trainer(*task, steps(6), 2);
    if (!from.empty()) trainer.load_state(from);
    Batches batches([&](int64_t i) { return batch_of(*task, ragged(i)); }, trainer.steps_done());
    while (trainer.steps_done() < until) EXPECT_FALSE(trainer.step(batches).skipped);
    return trainer.state();
  };
  expect_equal(run(run({}, 3), 6), run({}, 6));
}

TEST(Trainer, ResumesExactlyWithAnEmaTeacher) {
  check_resumes_exactly([] { return std::make_shared<Distillation>(true); });
}

TEST(Trainer, ResumesExactlyWithDropPath) {
  PointUmaeOptions options = tiny_umae();
  options.drop_path = 0.5;
  check_resumes_exactly([&] { return tiny_task(options); });
}

TEST(AdamW, MatchesLibTorchAndDecaysMatricesOnly) {
  Random random("adamw");
  nn::Linear ours(4, 3, nn::Init::kFanIn);
  ours.initialise(0);
  nn::Linear theirs(4, 3);
  theirs.load_weights(ours.weights());
  AdamW optimiser(ours, 0.5);
  torch::optim::AdamW decaying({theirs.weight}, torch::optim::AdamWOptions(0.1).weight_decay(0.5));
  torch::optim::AdamW plain({theirs.bias}, torch::optim::AdamWOptions(0.1).weight_decay(0));
  for (int step = 0; step < 5; ++step) {
    ours.weight.mutable_grad() = theirs.weight.mutable_grad() = normal({3, 4}, random);
    ours.bias.mutable_grad() = theirs.bias.mutable_grad() = normal({3}, random);
    optimiser.update(0.1);
    decaying.step();
    plain.step();
  }
  EXPECT_TRUE(near(ours.weight, theirs.weight));
  EXPECT_TRUE(near(ours.bias, theirs.bias));
}

struct Checkpoints final : Recorder {
  void log(const Trainer& /*trainer*/, const StepResult& /*result*/, double /*seconds*/) override {}
  void checkpoint(const Trainer& trainer) override { saved.push_back(trainer.steps_done()); }
  std::vector<int64_t> saved;
};

TEST(Loop, SkipsAndCountsInfiniteGradientsThenStopsWithTheModelClean) {
  Distillation task(true);
  TrainOptions options = steps(100);
  options.checkpoint_seconds = 0;
  Trainer trainer(task, options, 2);
  NamedTensors last_good_weights;
  bool failing = false;
  task.student.out.bias.register_hook(
      [&](const Tensor& gradient) { return failing ? gradient * INFINITY : gradient; });
  Batches batches([&](int64_t i) {
    failing = i == 1 || i >= 3;
    if (i == 3) last_good_weights = copy_of(task.weights());
    return batch_of(task, ragged(i));
  });

  Checkpoints checkpoints;
  Monitor silent;
  EXPECT_THAT([&] { train(trainer, batches, checkpoints, silent); },
              fails_with("10 steps in a row, up to step 13. The checkpoint of step 3 is intact"));
  EXPECT_EQ(trainer.steps_skipped(), 11);
  EXPECT_THAT(checkpoints.saved, testing::ElementsAre(1, 3));
  expect_equal(task.weights(), last_good_weights);
}

}  // namespace
}  // namespace pointveil::test
