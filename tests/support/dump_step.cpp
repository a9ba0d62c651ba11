// dump_step RECIPE IN OUT: one forward and backward pass in fp32, for comparison with a PyTorch
// twin. IN holds `clouds` [B, N, 3] beside the weights, and for scenes their `attributes`. OUT gets
// the loss, the gradients and what was drawn at random; for shapes also the whole clouds' features.

#include <iostream>

#include "pointveil/train/safetensors.h"
#include "pointveil/workflows/recipes.h"
#include "pointveil/workflows/registry.h"

namespace pointveil {
namespace {

template <typename Model>
Batch prepared(const Model& model, const Tensor& clouds) {
  Random random("twin");
  std::vector<Sample> samples;
  for (const Tensor& xyz : clouds.unbind()) {
    model.prepare(samples.emplace_back(PointCloud{.xyz = xyz}), random);
  }
  return Batch(samples);
}

NamedTensors step_on_shapes(Task& task, const Tensor& clouds) {
  const Batch batch = prepared(task, clouds);
  const Loss loss = task.losses(batch).at("chamfer");
  task.eval();
  return {{"loss", loss.sum / loss.count},
          {"centres", at::cat({batch.stacked("centres0"), batch.stacked("hidden_centres")}, 1)},
          {"features", task.encoder().encode(prepared(task.encoder(), clouds)).pooled()}};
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
  Json settings = RecipeChoice{recipe}.resolve();
  const Method method = Method::parse(settings);
  const std::shared_ptr<Task> task = method.build();
  NamedTensors weights = TensorFile::read(in).tensors;
  const Tensor clouds = weights.extract("clouds").mapped();
  const auto attributes = weights.extract("attributes");
  task->load_weights(weights);

  TensorFile result{attributes ? step_on_scenes(*task, method.scenes(), clouds, attributes.mapped())
                               : step_on_shapes(*task, clouds)};
  result.tensors.at("loss").backward();
  for (const auto& parameter : task->named_parameters()) {
    if (parameter->requires_grad()) result.tensors[parameter.key()] = parameter->grad();
  }
  result.write(out);
}

}  // namespace
}  // namespace pointveil

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("usage: dump_step RECIPE IN OUT");
  pointveil::dump(argv[1], argv[2], argv[3]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
