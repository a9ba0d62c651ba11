// Shows tests the inside of a training step.
//
// dump_step RECIPE IN OUT: one forward and backward pass, for comparison with a PyTorch reference.
// IN holds `clouds` [B, N, 3] beside the weights, and for scenes their `attributes`. Weights of
// shapes may be float64, and the pass then is too. OUT gets the loss, the gradients and what was
// drawn at random; for shapes also the interpolations and the whole clouds' features.
//
// dump_step RUN COUNT: prints so many seeds with which the run's first step is clear of ties, each
// with the loss of that step, as JSON.

#include <iostream>

#include "pointveil/config/recipe_choice.h"
#include "pointveil/config/registry.h"
#include "pointveil/io/safetensors.h"
#include "pointveil/run/run_folder.h"
#include "pointveil/run/training_data.h"
#include "ties.h"

namespace pointveil {
namespace {

constexpr int kScales = 3;

/// With the coordinates that layers read in the type of the weights.
template <typename Model>
Batch prepared(const Model& model, const Tensor& clouds) {
  Random random("twin");
  std::vector<Sample> samples;
  for (const Tensor& xyz : clouds.unbind()) {
    model.prepare(samples.emplace_back(PointCloud{.xyz = xyz}), random);
  }
  Batch batch(samples);
  std::vector<std::string> names{"patches"};
  for (int scale = 0; scale < kScales; ++scale) names.push_back(fmt::format("centres{}", scale));
  if constexpr (std::is_same_v<Model, Task>)
    names.insert(names.end(), {"visible_centres", "hidden_centres", "hidden_patches"});
  for (const std::string& name : names)
    batch.packed(name).set_data(batch.packed(name).type_as(model.parameters().front()));
  return batch;
}

NamedTensors step_on_shapes(Task& task, const Tensor& clouds) {
  const Batch batch = prepared(task, clouds);
  const Loss loss = task.losses(batch).at("chamfer");
  task.eval();
  NamedTensors result{
      {"loss", loss.sum / loss.count},
      {"centres", at::cat({batch.stacked("centres0"), batch.stacked("hidden_centres")}, 1)},
      {"features", task.encoder().encode(prepared(task.encoder(), clouds)).pooled()}};
  for (int scale = 1; scale < kScales; ++scale) {
    const std::string name = fmt::format("weights{}", scale);
    result[name] = batch.stacked(name);
  }
  return result;
}

NamedTensors step_on_scenes(Task& task, const transforms::SceneInput& input, const Tensor& clouds,
                            const Tensor& attributes) {
  NamedTensors result{{"loss", at::zeros({})}};
  std::vector<Sample> samples;
  for (int64_t i = 0; i < clouds.size(0); ++i) {
    Random random("twin", {i});
    Random same = random;
    Sample& sample = samples.emplace_back(
        PointCloud{.xyz = clouds[i], .fields = {{"attributes", attributes[i]}}});
    const PointCloud scene = input.augmented(sample.cloud, same);
    task.prepare(sample, random);
    result[fmt::format("xyz{}", i)] = scene.xyz;
    result[fmt::format("attributes{}", i)] = scene.fields.at("attributes");
    for (const char* name : {"all_hidden", "visible", "hidden"})
      result[fmt::format("{}{}", name, i)] = Batch({&sample, 1}).packed(name);
  }
  for (const auto& [name, loss] : task.losses(Batch(samples)))
    result["loss"] = result["loss"] + loss.weight * loss.sum / loss.count;
  return result;
}

void dump(const std::string& recipe, const Path& in, const Path& out) {
  const Recipe method(RecipeChoice{recipe}.resolve());
  const std::shared_ptr<Task> task = method.build();
  NamedTensors weights = TensorFile::read(in).tensors;
  const Tensor clouds = weights.extract("clouds").mapped();
  const auto attributes = weights.extract("attributes");
  task->to(weights.begin()->second.scalar_type());
  task->load_weights(weights);

  TensorFile result{
      attributes ? step_on_scenes(*task, method.input().scenes(), clouds, attributes.mapped())
                 : step_on_shapes(*task, clouds)};
  result.tensors.at("loss").backward();
  for (const auto& parameter : task->named_parameters()) {
    if (parameter->requires_grad()) result.tensors[parameter.key()] = parameter->grad();
  }
  result.write(out);
}

Json seeds_clear_of_ties(const Path& run, size_t count) {
  constexpr int64_t kMaxSeeds = 300;
  Json found = Json::array();
  for (int64_t seed = 0; found.size() < count; ++seed) {
    if (seed == kMaxSeeds) throw Error("too few seeds are clear of ties: make the step smaller");
    RunConfig config = RunFolder{run}.read_config();
    config.recipe = config.recipe.with("train", "seed", seed);
    Monitor quiet;
    const TrainingData data = TrainingData::read(config, quiet);
    const Recipe& method = data.config.recipe;
    const std::shared_ptr<Task> task = method.build();
    task->initialise(seed);
    const Batch batch = data.sample_batch(*task, method.train().batch, seed);
    const auto loss = test::total_loss(*task, batch).item<double>();
    if (test::is_clear_of_ties(*task, batch)) found.push_back({{"seed", seed}, {"loss", loss}});
  }
  return found;
}

}  // namespace
}  // namespace pointveil

int main(int argc, char** argv) try {
  if (argc == 3) {
    std::cout << pointveil::seeds_clear_of_ties(argv[1], std::stoul(argv[2])) << '\n';
    return 0;
  }
  if (argc != 4) throw std::invalid_argument("usage: dump_step RECIPE IN OUT, or RUN COUNT");
  pointveil::dump(argv[1], argv[2], argv[3]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
