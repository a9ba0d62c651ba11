#include "support/support.h"

#include <barrier>
#include <cstdlib>
#include <thread>

#if POINTVEIL_CPU_KERNELS
#include "pointveil/ops/cpu/targets.h"
// After the list of targets, which it reads.
#include <hwy/targets.h>
#endif

namespace pointveil::test {
namespace {

Tensor weights_for(const Tensor& output) {
  Random random("output weights");
  return normal(output.sizes(), random).type_as(output);
}

void with_back_end(const char* name, bool Context::* choice, const std::function<void()>& check) {
  SCOPED_TRACE(name);
  Context chosen = context();
  chosen.*choice = true;
  const ContextScope scope(chosen);
  check();
}

void with_references(const std::function<void()>& check) {
  with_back_end("reference", &Context::reference, check);
}

void with_gpu_kernels(const std::function<void()>& check) {
  with_back_end("the GPU's kernels", &Context::gpu_kernels, check);
}

/// Compares each input's gradient with a central difference along a random direction, in float64.
void check_finite_differences(const Function& function, Tensors inputs) {
  constexpr double kStep = 1e-7;
  for (Tensor& input : inputs) input = input.to(at::kDouble);
  const Tensors exact = output_and_gradients(function, inputs);
  Random random("directions");
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Tensor direction = normal(inputs[i].sizes(), random).to(at::kDouble);
    const auto value_at = [&](double step) {
      Tensors moved = inputs;
      moved[i] = inputs[i] + step * direction;
      return (function(moved) * weights_for(exact[0])).sum().item<double>();
    };
    const auto slope = (exact[i + 1] * direction).sum().item<double>();
    EXPECT_NEAR((value_at(kStep) - value_at(-kStep)) / (2 * kStep), slope,
                1e-5 * (1 + std::abs(slope)))
        << "input " << i;
  }
}

class ThreadRank final : public Collective {
 public:
  struct Shared {
    std::barrier<> meeting{2};
    std::array<Tensor, 2> values;
  };

  ThreadRank(Shared& shared, int64_t rank) : shared_(shared), rank_(rank) {}
  int64_t rank() const override { return rank_; }
  int64_t size() const override { return 2; }
  void sum(const Tensor& values) override {
    shared_.values.at(rank_) = values.detach().clone();
    shared_.meeting.arrive_and_wait();
    values.detach().copy_(shared_.values[0] + shared_.values[1]);
    shared_.meeting.arrive_and_wait();
  }

 private:
  Shared& shared_;
  int64_t rank_;
};

}  // namespace

Tensor normal(at::IntArrayRef shape, Random& random) {
  return at::randn(shape, random.generator());
}

std::vector<int64_t> as_vector(const Tensor& values) {
  const Tensor flat = values.to(at::kLong).contiguous();
  return {elements<int64_t>(flat).begin(), elements<int64_t>(flat).end()};
}

testing::AssertionResult near(const Tensor& actual, const Tensor& expected, double tolerance) {
  if (actual.sizes() != expected.sizes()) {
    return testing::AssertionFailure() << actual.sizes() << " is not " << expected.sizes();
  }
  const auto error = (actual.to(at::kCPU, at::kDouble) - expected.cpu()).abs().max().item<double>();
  const auto scale = expected.abs().max().item<double>();
  if (error <= tolerance * scale) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "an error of " << error << " among values up to " << scale;
}

void for_each_target(const std::function<void()>& check) {
#if POINTVEIL_CPU_KERNELS
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
    hwy::SetSupportedTargetsForTest(0);
  }
#else
  check();
#endif
}

void for_each_back_end(const std::function<void()>& check) {
  with_references(check);
  with_gpu_kernels(check);
  for_each_target(check);
}

Tensors output_and_gradients(const Function& function, const Tensors& inputs) {
  Tensors leaves;
  for (const Tensor& input : inputs) leaves.push_back(input.detach().clone().requires_grad_());
  const Tensor output = function(leaves);
  Tensors all = torch::autograd::grad({output}, leaves, {weights_for(output)});
  all.insert(all.begin(), output.detach());
  return all;
}

void check_differentiable(const Function& function, const Tensors& inputs, double tolerance) {
  Tensors expected;
  with_references([&] {
    expected = output_and_gradients(function, inputs);
    if (context().precision == Precision::kFp32) check_finite_differences(function, inputs);
  });
  const auto compare = [&] {
    const Tensors actual = output_and_gradients(function, inputs);
    for (size_t i = 0; i < actual.size(); ++i) {
      EXPECT_TRUE(near(actual[i], expected[i], tolerance)) << "0 is the output; this is " << i;
    }
  };
  for_each_target(compare);
  with_gpu_kernels(compare);
}

void on_two_ranks(const std::function<void(int64_t)>& work) {
  ThreadRank::Shared shared;
  const auto run = [&, outer = context()](int64_t rank) {
    ThreadRank collective(shared, rank);
    Context ranked = outer;
    ranked.collective = &collective;
    const ContextScope scope(ranked);
    work(rank);
  };
  const std::jthread other(run, 1);
  run(0);
}

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "pointveil-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw Error("cannot make {}", name);
  path = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

Path Scratch::write(const Path& relative, std::string_view content) const {
  std::filesystem::create_directories((path / relative).parent_path());
  write_atomically(path / relative, content);
  return path / relative;
}

}  // namespace pointveil::test
