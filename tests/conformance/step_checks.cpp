// However a step is computed, its gradient is the same.

#include "conformance/checks.h"
#include "support/scenes.h"

namespace pointveil::test {
namespace {

/// Runs a task without dropout, whose masks differ between ranks and between devices.
class WithoutDropout final : public Task {
 public:
  explicit WithoutDropout(const std::shared_ptr<Task>& task)
      : Task(std::make_shared<NoEncoder>()), task_(*task) {
    adopt("task", task);
  }
  void prepare(Sample& sample, Random& random) const override { task_.prepare(sample, random); }
  Losses losses(const Batch& batch) override {
    Context changed = context();
    changed.dropout = nullptr;
    const ContextScope scope(changed);
    return task_.losses(batch);
  }
  void after_update(int64_t steps) override { task_.after_update(steps); }

 private:
  /// The task's encoder here would put its parameters into the optimiser twice.
  struct NoEncoder final : Encoder {
    void prepare(Sample& /*sample*/, Random& /*random*/) const override {}
    Encoding encode(const Batch& /*batch*/) const override { return {}; }
    int64_t width() const override { return 0; }
  };

  Task& task_;
};

struct OneBatch final : BatchSource {
  explicit OneBatch(Batch given) : batch(std::move(given)) {}
  Batch next() override { return batch; }
  Batch batch;
};

struct StepOptions {
  bool dropout = false;
  bool recompute = false;
};

struct Step {
  Tensor loss, gradient, buffers;
};

/// The first step of a new model. `clouds` are this rank's part of the batch.
Step first_step(const TinyRun& run, std::span<const PointCloud> clouds, StepOptions options = {}) {
  std::shared_ptr<Task> task = run.initialised_task();
  if (!options.dropout) task = std::make_shared<WithoutDropout>(task);
  const int64_t size = run.recipe().train().batch;
  OneBatch batches(prepared(*task, {clouds.begin(), clouds.end()}));
  const StepResult result =
      Trainer(*task, {.batch = size, .recompute = options.recompute}, size).step(batches);
  Tensors gradients;
  for (const Tensor& parameter : task->parameters()) {
    if (parameter.requires_grad()) gradients.push_back(parameter.grad().flatten());
  }
  Tensors buffers{on_device(at::zeros({1}))};  // a model may have none
  for (const Tensor& buffer : task->buffers()) buffers.push_back(buffer.flatten());
  return {at::full({1}, result.loss), at::cat(gradients), at::cat(buffers)};
}

void expect_same_step(const Step& actual, const Step& expected, double tolerance) {
  EXPECT_TRUE(near(actual.loss, expected.loss, tolerance)) << "the loss";
  EXPECT_TRUE(near(actual.gradient, expected.gradient, tolerance)) << "the gradient";
  EXPECT_TRUE(near(actual.buffers, expected.buffers, tolerance)) << "the buffers";
}

/// With in-batch negatives, each rank has a loss of its own. Two ranks with the same samples must
/// still match one rank with them, and two with different samples must match each other.
void check_two_ranks_with_own_negatives(const TinyRun& run) {
  const int64_t half = run.recipe().train().batch / 2;
  for (const Clouds& clouds : run.batches_clear_of_ties(half)) {
    const Step alone = first_step(run, clouds);
    on_two_ranks([&](int64_t /*rank*/) {
      // The buffers differ, as a running variance is corrected for the number of rows.
      const Step doubled = first_step(run, clouds);
      EXPECT_TRUE(near(doubled.loss, alone.loss, 1e-4)) << "the loss";
      EXPECT_TRUE(near(doubled.gradient, alone.gradient, 1e-4)) << "the gradient";
    });
  }
  const Clouds clouds = run.clouds(0);
  std::array<Step, 2> steps;
  on_two_ranks([&](int64_t rank) {
    steps.at(rank) = first_step(run, std::span(clouds).subspan(rank * half, half));
  });
  expect_same_step(steps[0], steps[1], 0);
}

}  // namespace

void check_reference_ops(const TinyRun& run) {
  for (const Clouds& clouds : run.batches_clear_of_ties()) {
    const Step by_kernels = first_step(run, clouds);
    const ContextScope scope({.reference = true});
    expect_same_step(first_step(run, clouds), by_kernels, 1e-4);
  }
}

void check_gradient_checkpointing(const TinyRun& run) {
  expect_same_step(first_step(run, run.clouds(0), {.dropout = true, .recompute = true}),
                   first_step(run, run.clouds(0), {.dropout = true}), 1e-5);
}

void check_two_ranks(const TinyRun& run) {
  if (run.recipe().task().has_in_batch_negatives) return check_two_ranks_with_own_negatives(run);
  for (const Clouds& clouds : run.batches_clear_of_ties()) {
    const Step alone = first_step(run, clouds);
    const size_t half = clouds.size() / 2;
    on_two_ranks([&](int64_t rank) {
      expect_same_step(first_step(run, std::span(clouds).subspan(rank * half, half)), alone, 1e-4);
    });
  }
}

void check_step_on_gpu(const TinyRun& run, at::Device gpu) {
  for (const Clouds& clouds : run.batches_clear_of_ties()) {
    const Step on_cpu = first_step(run, clouds);
    for (const bool kernels : {false, true}) {
      const ContextScope scope({.device = gpu, .gpu_kernels = kernels});
      const Step on_gpu = first_step(run, clouds, {.recompute = kernels});
      EXPECT_EQ(on_gpu.gradient.device(), gpu);
      expect_same_step(on_gpu, on_cpu, 1e-3);
    }
  }
}

}  // namespace pointveil::test
