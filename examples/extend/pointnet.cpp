// A new encoder: PointNet (Qi et al., 2017), without its T-Nets. In a program that has this file,
// `encoder.name=pointnet` selects it.

#include <pointveil/config/registry.h>
#include <pointveil/nn/layers.h>

namespace {

using namespace pointveil;

/// The `encoder` section of a recipe.
struct PointNetOptions {
  std::vector<int64_t> widths{64, 128, 256};

  void declare(Settings& settings) {
    settings.read("widths", widths, 1, 4096, "The width of each layer of the shared MLP.");
  }
};

/// Runs one MLP on every point. Each point is a token, and heads pool the tokens themselves.
class PointNet final : public Encoder {
 public:
  explicit PointNet(const PointNetOptions& options)
      : width_(options.widths.back()), mlp_(add<nn::NormedMlp>("mlp", 3, options.widths)) {}

  // This runs in the data loader. It is the place for work that needs no weights, such as kNN.
  void prepare(Sample& sample, Random& /*random*/) const override {
    sample.add("xyz", sample.cloud.xyz);
  }

  Encoding encode(const Batch& batch) const override {
    const Tensor& xyz = batch.packed("xyz");  // [all points of the batch, 3]
    return {.features = mlp_(xyz), .positions = xyz, .offsets = batch.offsets("xyz")};
  }

  int64_t width() const override { return width_; }

 private:
  int64_t width_;
  nn::NormedMlp& mlp_;
};

// The conformance test trains this.
constexpr const char* kTinyRecipe = R"(
input: { points: 32 }
encoder: { name: pointnet, widths: [8, 16] }
task: { name: classify, hidden: [16] }
train: { length: 4, unit: steps, batch: 4 }
)";

// This runs before `main`.
[[maybe_unused]] const bool is_registered = [] {
  register_encoder({.name = "pointnet",
                    .description = "PointNet's shared MLP over points",
                    .data = DataKind::kObjects,
                    .parse = parse_encoder<PointNet, PointNetOptions>,
                    .tiny_recipe = kTinyRecipe});
  return true;
}();

}  // namespace
