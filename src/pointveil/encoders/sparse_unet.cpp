#include "pointveil/encoders/sparse_unet.h"

#include <fmt/format.h>

#include <numeric>

#include "pointveil/nn/recompute.h"

namespace pointveil {
namespace {

constexpr nn::NormOptions kNormRates{.epsilon = 1e-4, .momentum = 0.1};

/// The row of the voxel that each query lies in, or else of the nearest occupied one in its scene.
Tensor voxel_rows(const ops::Scenes& queries, const Tensor& keys, const ops::Scenes& centres) {
  std::vector<Tensor> parts;
  for (int64_t scene = 0; scene < queries.count(); ++scene) {
    const Tensor xyz = queries.of(scene);
    if (xyz.size(0) == 0) continue;
    const Tensor occupied = centres.of(scene, keys);
    const Tensor wanted = ops::voxel_keys(xyz.clamp(0, ops::kMaxVoxels - 1));
    const Tensor rows = at::searchsorted(occupied, wanted).clamp_max(occupied.size(0) - 1);
    const Tensor misses = occupied.index_select(0, rows).ne(wanted).nonzero().flatten();
    if (misses.size(0) > 0) {
      const auto nearest = ops::nearest_neighbours(gather_rows(xyz, misses), centres.of(scene), 1);
      rows.index_copy_(0, misses, nearest.rows.flatten());
    }
    parts.push_back(rows + centres.start(scene));
  }
  return at::cat(parts);
}

}  // namespace

/// A pre-activation convolution: batch norm, ReLU, then the sparse convolution.
class SparseUnet::Unit : public nn::Module {
 public:
  Unit(int64_t kernel_volume, int64_t inputs, int64_t outputs)
      : norm_relu_(add<nn::BatchNorm>("norm", inputs, nn::Activation::kRelu, kNormRates)),
        conv_(add<nn::SparseConv>("conv", kernel_volume, inputs, outputs)) {}

  Tensor operator()(const Tensor& x, const nn::KernelMap& map) const {
    return nn::recomputable(x,
                            [this, map](const Tensor& in) { return conv_(norm_relu_(in), map); });
  }

 private:
  nn::BatchNorm& norm_relu_;
  nn::SparseConv& conv_;
};

/// A residual block of two submanifold units. The shortcut is projected if the widths differ.
class SparseUnet::Block : public nn::Module {
 public:
  Block(int64_t inputs, int64_t outputs)
      : first_(add<Unit>("first", kSubmanifoldKernelVolume, inputs, outputs)),
        second_(add<Unit>("second", kSubmanifoldKernelVolume, outputs, outputs)),
        project_(inputs == outputs ? nullptr
                                   : &add<nn::Linear>("project", inputs, outputs, nn::Init::kFanIn,
                                                      /*with_bias=*/false)) {}

  Tensor operator()(const Tensor& x, const nn::KernelMap& map) const {
    return second_(first_(x, map), map) + (project_ == nullptr ? x : (*project_)(x));
  }

 private:
  Unit& first_;
  Unit& second_;
  nn::Linear* project_;
};

void SparseUnetOptions::declare(Settings& settings) {
  settings.read("widths", widths, 1, 2048,
                "The channels of each level, from fine to coarse. Each level halves the "
                "resolution, and there are at most 9 of them.");
  settings.read(
      "blocks", blocks, 1, 16,
      "The number of residual blocks at each level, on the way down and again on the way up.");
  settings.require(widths.size() <= kMaxLevels, "widths",
                   fmt::format("have at most {} values", kMaxLevels));
}

SparseUnet::SparseUnet(SparseUnetOptions options, int64_t inputs)
    : options_(std::move(options)),
      stem_(add<nn::SparseConv>("stem", kSubmanifoldKernelVolume, inputs, width())),
      levels_(options_.widths.size()),
      norm_relu_(add<nn::BatchNorm>("norm", width(), nn::Activation::kRelu, kNormRates)) {
  for (size_t i = 0; i < levels_.size(); ++i) {
    Level& level = levels_[i];
    const int64_t channels = options_.widths[i];
    for (int64_t block = 0; block < options_.blocks; ++block) {
      level.before.push_back(
          &add<Block>(fmt::format("levels.{}.before.{}", i, block), channels, channels));
    }
    if (i + 1 == levels_.size()) break;
    const int64_t coarser = options_.widths[i + 1];
    level.down = &add<Unit>(fmt::format("levels.{}.down", i), ops::kDownsampleBy2.volume(),
                            channels, coarser);
    level.up =
        &add<Unit>(fmt::format("levels.{}.up", i), ops::kDownsampleBy2.volume(), coarser, channels);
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
  const ops::Scenes centres = pyramid.centres(0);

  const auto at_nearest_voxel = [features, centres,
                                 keys = pyramid.keys(0)](const ops::Scenes& queries) {
    return QueryFeatures{gather_rows(features, voxel_rows(queries, keys, centres)), {}};
  };
  const auto at_all_levels = [outputs, batch](const ops::Scenes& queries) {
    std::vector<Tensor> parts;
    for (size_t level = 0; level < outputs.size(); ++level) {
      const ops::Scenes voxels = VoxelPyramid(batch).centres(level);
      const Tensor rows = ops::nearest_in_scenes(queries, voxels, 1).rows.flatten();
      parts.push_back(gather_rows(outputs[level], rows));
      parts.push_back(
          ((gather_rows(voxels.xyz, rows) - queries.xyz) / VoxelPyramid::stride(level + 1))
              .asinh());
    }
    return QueryFeatures{at::cat(parts, 1), {}};
  };
  return {features, centres.xyz, centres.offsets, at_nearest_voxel, at_all_levels};
}

}  // namespace pointveil
