// dump_step RECIPE IN OUT: one forward and backward pass in fp32, for comparison with a PyTorch
// twin. IN holds `clouds` [B, N, 3] beside the weights; OUT gets the loss, the centres
// that were drawn, the gradients, and the features of the whole clouds.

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

void dump(const std::string& recipe, const Path& in, const Path& out) {
  Json settings = RecipeChoice{recipe}.resolve();
  const std::shared_ptr<Task> task = Method::parse(settings).build();
  NamedTensors weights = TensorFile::read(in).tensors;
  const Tensor clouds = weights.extract("clouds").mapped();
  task->load_weights(weights);

  const Batch batch = prepared(*task, clouds);
  const Loss loss = task->losses(batch).at("chamfer");
  const Tensor mean = loss.sum / loss.count;
  mean.backward();
  task->eval();
  TensorFile result{
      {{"loss", mean},
       {"centres", at::cat({batch.stacked("centres0"), batch.stacked("hidden_centres")}, 1)},
       {"features", task->encoder().encode(prepared(task->encoder(), clouds)).pooled()}}};
  for (const auto& parameter : task->named_parameters()) {
    result.tensors[parameter.key()] = parameter->grad();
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
