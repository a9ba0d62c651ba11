// Puts every registered task and encoder through the checks, from its registration alone.

#include "conformance/checks.h"
#include "pointveil/io/yaml.h"
#include "pointveil/ops/gpu/device.h"

namespace pointveil::test {
namespace {

struct Registration {
  std::string name;
  std::string tiny_recipe;

  friend std::ostream& operator<<(std::ostream& out, const Registration& registration) {
    return out << registration.name;
  }
};

template <typename Spec>
std::vector<Registration> registrations(const std::deque<Spec>& specs) {
  std::vector<Registration> all;
  for (const Spec& spec : specs) all.push_back({spec.name, spec.tiny_recipe});
  return all;
}

/// Every task, and each encoder that has a tiny recipe of its own.
std::vector<Registration> registrations_to_check() {
  std::vector<Registration> all = registrations(task_specs());
  for (const auto& [name, tiny_recipe] : registrations(encoder_specs())) {
    if (!tiny_recipe.empty()) all.push_back({"encoder-" + name, tiny_recipe});
  }
  return all;
}

std::string test_name(const testing::TestParamInfo<Registration>& info) {
  std::string name = info.param.name;
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
}

/// The name of the component in the section "task" or "encoder", or nothing without a recipe.
std::string component_of(const Registration& registration, const std::string& section) {
  if (registration.tiny_recipe.empty()) return {};
  return Recipe(parse_yaml(registration.tiny_recipe)).settings()[section]["name"];
}

class EveryTask : public testing::TestWithParam<Registration> {};
INSTANTIATE_TEST_SUITE_P(, EveryTask, testing::ValuesIn(registrations(task_specs())), test_name);

TEST_P(EveryTask, IsTheTaskOfItsTinyRecipe) {
  EXPECT_EQ(component_of(GetParam(), "task"), GetParam().name);
}

class EveryEncoder : public testing::TestWithParam<Registration> {};
INSTANTIATE_TEST_SUITE_P(, EveryEncoder, testing::ValuesIn(registrations(encoder_specs())),
                         test_name);

TEST_P(EveryEncoder, IsInATinyRecipe) {
  std::set<std::string> covered;
  for (const Registration& checked : registrations_to_check())
    covered.insert(component_of(checked, "encoder"));
  EXPECT_THAT(covered, testing::Contains(GetParam().name)) << "set EncoderSpec::tiny_recipe";
}

class Conformance : public testing::TestWithParam<Registration> {
 protected:
  void SetUp() override {
    ASSERT_NE(GetParam().tiny_recipe, "")
        << "write recipes/tiny/" << GetParam().name << ".yaml, or set TaskSpec::tiny_recipe";
  }
  /// The checks share a run, as its search for batches without ties is their slowest part.
  static const TinyRun& run() {
    return runs_.try_emplace(GetParam().name, GetParam().tiny_recipe).first->second;
  }
  static void TearDownTestSuite() { runs_.clear(); }

 private:
  static inline std::map<std::string, TinyRun> runs_;
  ComputeScope scope_{kOneCore};
};
INSTANTIATE_TEST_SUITE_P(, Conformance, testing::ValuesIn(registrations_to_check()), test_name);

TEST_P(Conformance, GradientMatchesFiniteDifferences) { check_finite_differences(run()); }
TEST_P(Conformance, KernelsMatchTheReferenceOps) { check_reference_ops(run()); }
TEST_P(Conformance, GradientCheckpointingChangesNothing) { check_gradient_checkpointing(run()); }
TEST_P(Conformance, TwoRanksMatchOne) { check_two_ranks(run()); }
TEST_P(Conformance, ResumesExactly) { check_exact_resume(run()); }
TEST_P(Conformance, SavesAndLoads) { check_save_and_load(run()); }
TEST_P(Conformance, RunsTheCommands) { check_commands(run(), kOneCore); }

TEST_P(Conformance, TakesTheSameStepOnAGpu) {
  const std::optional<at::Device> gpu = ops::gpu::device_for(0);
  if (!gpu) GTEST_SKIP() << "there is no GPU";
  check_step_on_gpu(run(), *gpu);
}

TEST_P(Conformance, RunsTheCommandsOnAGpu) {
  if (!ops::gpu::device_for(0)) GTEST_SKIP() << "there is no GPU";
  check_commands(run(), {.threads = 1, .device = "cuda", .precision = "fp32"});
}

}  // namespace
}  // namespace pointveil::test
