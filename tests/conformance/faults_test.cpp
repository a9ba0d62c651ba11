// Each check fails for the mistake that it is meant to find, and passes without it.

#include <gtest/gtest-spi.h>

#include "conformance/checks.h"
#include "pointveil/nn/layers.h"
#include "pointveil/nn/recompute.h"
#include "pointveil/ops/gpu/device.h"

namespace pointveil::test {
namespace {

struct FaultyOptions {
  std::string fault;

  void declare(Settings& settings) { settings.read("fault", fault, "The mistake to make."); }
};

/// One linear layer over the points, with one mistake.
class FaultyEncoder final : public Encoder {
 public:
  explicit FaultyEncoder(const FaultyOptions& options)
      : fault_(options.fault), linear_(add<nn::Linear>("linear", 3, width(), nn::Init::kWide)) {}

  void prepare(Sample& sample, Random& /*random*/) const override {
    sample.add("xyz", sample.cloud.xyz);
  }
  Encoding encode(const Batch& batch) const override {
    const Tensor& xyz = batch.packed("xyz");
    return {with_fault(linear_(xyz)).tanh(), xyz, batch.offsets("xyz")};
  }
  int64_t width() const override { return 8; }

 private:
  Tensor with_fault(const Tensor& x) const {
    if (fault_ == "wrong-backward" && x.requires_grad())
      x.register_hook([](const Tensor& gradient) { return 1.1 * gradient; });
    if (fault_ == "kernel-differs" && !context().reference) return 1.01 * x;
    if (fault_ == "changes-on-replay") {
      return nn::recomputable(
          x, [](const Tensor& input) { return input * (context().replaying ? 1.01 : 1); });
    }
    if (fault_ == "mean-of-one-rank") return x - x.mean(0);
    if (fault_ == "cpu-tensor") return x * at::ones({width()});
    if (fault_ == "unsaved-state") return x + 0.01 * (is_training() ? ++steps_ : steps_);
    return x;
  }

  std::string fault_;
  nn::Linear& linear_;
  mutable int64_t steps_ = 0;
};

class Faults : public testing::Test {
 protected:
  /// This comes after the conformance tests have listed the registry, so they leave it out.
  static void SetUpTestSuite() {
    static std::once_flag once;
    std::call_once(once, [] {
      register_encoder({.name = "faulty", .parse = parse_encoder<FaultyEncoder, FaultyOptions>});
    });
  }

  static TinyRun run_with(const std::string& fault) {
    return TinyRun(fmt::format(R"(
input: {{ points: 32 }}
encoder: {{ name: faulty, fault: {} }}
task: {{ name: classify, hidden: [8] }}
train: {{ length: 4, unit: steps, batch: 4 }}
)",
                               fault));
  }

  /// Returns the failures that `check` reports with `fault`. It must report none without a fault.
  static std::string failures_of(void (*check)(const TinyRun&), const std::string& fault) {
    check(run_with("none"));
    testing::TestPartResultArray results;
    {
      using Reporter = testing::ScopedFakeTestPartResultReporter;
      const Reporter reporter(Reporter::INTERCEPT_ALL_THREADS, &results);
      check(run_with(fault));
    }
    std::string messages;
    for (int i = 0; i < results.size(); ++i) messages += results.GetTestPartResult(i).message();
    return messages;
  }

 private:
  ComputeScope scope_{kOneCore};
};

using testing::HasSubstr;

TEST_F(Faults, FiniteDifferencesFindAWrongBackwardPass) {
  EXPECT_THAT(failures_of(check_finite_differences, "wrong-backward"), HasSubstr("of 'encoder'"));
}

TEST_F(Faults, TheReferenceOpsFindAWrongKernel) {
  EXPECT_THAT(failures_of(check_reference_ops, "kernel-differs"), HasSubstr("the gradient"));
}

TEST_F(Faults, CheckpointingFindsALayerThatChangesOnReplay) {
  EXPECT_THAT(failures_of(check_gradient_checkpointing, "changes-on-replay"),
              HasSubstr("the gradient"));
}

TEST_F(Faults, TwoRanksFindAStatisticThatIsNotSynchronised) {
  EXPECT_THAT(failures_of(check_two_ranks, "mean-of-one-rank"), HasSubstr("the gradient"));
}

TEST_F(Faults, ResumingFindsStateOutsideTheBuffers) {
  EXPECT_THAT(failures_of(check_exact_resume, "unsaved-state"),
              HasSubstr("model.encoder.linear.weight"));
}

TEST_F(Faults, LoadingFindsStateOutsideTheBuffers) {
  EXPECT_THAT(failures_of(check_save_and_load, "unsaved-state"),
              testing::AllOf(HasSubstr("cross_entropy"), HasSubstr("the features"),
                             HasSubstr("\"confidence\"")));
}

TEST_F(Faults, AStepOnAGpuFindsATensorOnTheCpu) {
  const std::optional<at::Device> gpu = ops::gpu::device_for(0);
  if (!gpu) GTEST_SKIP() << "there is no GPU";
  check_step_on_gpu(run_with("none"), *gpu);
  EXPECT_THAT([&] { check_step_on_gpu(run_with("cpu-tensor"), *gpu); },
              testing::ThrowsMessage<c10::Error>(HasSubstr("two devices")));
}

}  // namespace
}  // namespace pointveil::test
