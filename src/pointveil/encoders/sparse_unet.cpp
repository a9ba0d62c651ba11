#include "pointveil/encoders/sparse_unet.h"

#include <fmt/format.h>

#include <numeric>

namespace pointveil {
/// A residual block of two submanifold units. The shortcut is projected if the widths differ.
class SparseUnet::Block : public nn::Module {
 public:
  Block(int64_t inputs, int64_t outputs)
      : first_(add<SparseConvUnit>("first", kSubmanifoldKernelVolume, inputs, outputs)),
        second_(add<SparseConvUnit>("second", kSubmanifoldKernelVolume, outputs, outputs)),
        project_(inputs == outputs ? nullptr
                                   : &add<nn::Linear>("project", inputs, outputs, nn::Init::kFanIn,
                                                      /*with_bias=*/false)) {}

  Tensor operator()(const Tensor& x, const nn::KernelMap& map) const {
    return second_(first_(x, map), map) + (project_ == nullptr ? x : (*project_)(x));
  }

 private:
  SparseConvUnit& first_;
  SparseConvUnit& second_;
  nn::Linear* project_;
};

void SparseUnetOptions::declare(Settings& settings) {
  VoxelPyramid::declare_widths(settings, widths);
  settings.read(
      "blocks", blocks, 1, 16,
      "The number of residual blocks at each level, on the way down and again on the way up.");
}

SparseUnet::SparseUnet(SparseUnetOptions options, int64_t inputs)
    : options_(std::move(options)),
      stem_(add<nn::SparseConv>("stem", kSubmanifoldKernelVolume, inputs, width())),
      levels_(options_.widths.size()),
      norm_relu_(add<nn::BatchNorm>("norm", width(), nn::Activation::kRelu, kSparseNorm)) {
  for (size_t i = 0; i < levels_.size(); ++i) {
    Level& level = levels_[i];
    const int64_t channels = options_.widths[i];
    for (int64_t block = 0; block < options_.blocks; ++block) {
      level.before.push_back(
          &add<Block>(fmt::format("levels.{}.before.{}", i, block), channels, channels));
    }
    if (i + 1 == levels_.size()) break;
    const int64_t coarser = options_.widths[i + 1];
    level.down = &add<SparseConvUnit>(fmt::format("levels.{}.down", i),
                                      ops::kDownsampleBy2.volume(), channels, coarser);
    level.up = &add<SparseConvUnit>(fmt::format("levels.{}.up", i), ops::kDownsampleBy2.volume(),
                                    coarser, channels);
    for (int64_t block = 0; block < options_.blocks; ++block) {
      level.after.push_back(&add<Block>(fmt::format("levels.{}.after.{}", i, block),
                                        block == 0 ? 2 * channels : channels, channels));
    }
  }
}

void SparseUnet::prepare(Sample& sample, Random& /*random*/) const {
  VoxelPyramid::prepare(sample, std::vector(levels_.size() - 1, ops::kDownsampleBy2));
}

int64_t SparseUnet::multiscale_width() const {
  return std::reduce(options_.widths.begin(), options_.widths.end()) + 3 * std::ssize(levels_);
}

std::vector<Tensor> SparseUnet::run_level(size_t level, Tensor x, const VoxelPyramid& pyramid,
                                          const nn::KernelMap& map) const {
  const Level& parts = levels_[level];
  for (const Block* block : parts.before) x = (*block)(x, map);
  if (parts.down == nullptr) return {x};

  const nn::KernelMap down = pyramid.downsampling_map(level + 1);
  std::vector<Tensor> outputs =
      run_level(level + 1, (*parts.down)(x, down), pyramid, pyramid.submanifold_map(level + 1));
  x = at::cat({x, (*parts.up)(outputs.back(), down.transposed())}, 1);
  for (const Block* block : parts.after) x = (*block)(x, map);
  outputs.push_back(x);
  return outputs;
}

Encoding SparseUnet::encode(const Batch& batch) const {
  const VoxelPyramid pyramid(batch);
  const nn::KernelMap map = pyramid.submanifold_map(0);
  std::vector<Tensor> outputs = run_level(0, stem_(pyramid.features(), map), pyramid, map);
  std::ranges::reverse(outputs);
  const Tensor features = outputs[0] = norm_relu_(outputs[0]);
  const VoxelLookup finest(pyramid);

  const auto at_nearest_voxel = [features, finest](const ops::Scenes& queries) {
    return QueryFeatures{gather_rows(features, finest.rows_at(queries)), {}};
  };
  const auto at_all_levels = [outputs, batch](const ops::Scenes& queries) {
    return QueryFeatures{VoxelPyramid(batch).nearest_at_all_levels(outputs, queries), {}};
  };
  return {features, finest.centres.xyz, finest.centres.offsets, at_nearest_voxel, at_all_levels};
}

}  // namespace pointveil
