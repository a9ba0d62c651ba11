#include "pointveil/nn/layers.h"
#include "support/support.h"

namespace pointveil::test {
namespace {

NamedTensors random_weights(int64_t hidden, int64_t seed) {
  nn::PointMlp model(3, hidden, 4);
  model.initialise(seed);
  return model.weights();
}

TEST(Module, LoadsAllOfItsWeightsOrNone) {
  nn::PointMlp model(3, 8, 4);
  const auto loading = [&](const NamedTensors& given) {
    return [&model, given] { model.load_weights(given); };
  };
  NamedTensors prefixed;
  for (const auto& [name, tensor] : random_weights(8, 1)) prefixed["module." + name] = tensor;
  NamedTensors incomplete = random_weights(8, 1);
  incomplete.erase("3.bias");
  NamedTensors broken = random_weights(8, 1);
  broken["3.bias"] = at::full({4}, NAN);

  EXPECT_THAT(loading(prefixed), fails_with("unexpected: module.0.bias"));
  EXPECT_THAT(loading(incomplete), fails_with("missing: 3.bias"));
  EXPECT_THAT(loading(broken), fails_with("not finite: 3.bias"));
  EXPECT_THAT(loading(random_weights(9, 1)), fails_with("0.weight is [9, 3], not [8, 3]"));
  EXPECT_FALSE(model.in.weight.any().item<bool>());

  model.load_weights(random_weights(8, 1));
  EXPECT_TRUE(model.in.weight.equal(random_weights(8, 1).at("0.weight")));
  EXPECT_FALSE(model.in.weight.equal(random_weights(8, 2).at("0.weight")));
}

TEST(BatchNorm, CalibratesToTheMeanOverPassesAndDecaysToInitialStatistics) {
  nn::PointMlp model(1, 1, 1);
  nn::BatchNorm::calibrate(model, 3, [&](int64_t pass) {
    model.norm_relu(at::tensor({-2.F, 0.F, 2.F}).view({3, 1}) + 5 * pass);
  });
  const NamedTensors state = model.weights();
  EXPECT_FLOAT_EQ(state.at("1.running_mean").item<float>(), 5);
  EXPECT_FLOAT_EQ(state.at("1.running_var").item<float>(), 4);
  nn::BatchNorm::decay_statistics(model, 0.2);
  EXPECT_FLOAT_EQ(state.at("1.running_mean").item<float>(), 4);
  EXPECT_FLOAT_EQ(state.at("1.running_var").item<float>(), 3.4F);
}

}  // namespace
}  // namespace pointveil::test
