#include "pointveil/encoders/eq_net.h"

#include <fmt/format.h>

#include "pointveil/nn/conv_unit.h"

namespace pointveil {

using nn::Activation;
using Unit = nn::ConvUnit;

/// One resolution: the stem or a strided convolution, then residual blocks.
class EqNet::Level : public nn::Module {
 public:
  Level(int64_t kernel_volume, int64_t inputs, int64_t width, const EqNetOptions& options)
      : entry_(add<Unit>("entry", kernel_volume, inputs, width, /*with_bias=*/false,
                         Activation::kRelu, options.norm_momentum)) {
    for (int64_t block = 0; block < options.blocks; ++block) {
      const auto unit = [&](int index, Activation activation) {
        return &add<Unit>(fmt::format("blocks.{}.{}", block, index), kSubmanifoldKernelVolume,
                          width, width, /*with_bias=*/true, activation, options.norm_momentum);
      };
      blocks_.push_back({unit(0, Activation::kRelu), unit(1, Activation::kNone)});
    }
  }

  Tensor operator()(const Tensor& finer, const nn::KernelMap& entry_map,
                    const nn::KernelMap& map) const {
    Tensor x = entry_(finer, entry_map);
    for (const auto& [first, second] : blocks_) x = at::relu(x + (*second)((*first)(x, map), map));
    return x;
  }

  const Unit& entry() const { return entry_; }

 private:
  Unit& entry_;
  std::vector<std::array<Unit*, 2>> blocks_;
};

void EqNetOptions::declare(Settings& settings) {
  settings.read("widths", widths, 1, 2048,
                "The channels of each level, from fine to coarse. Each level halves the "
                "resolution, and there are 2 to 9 of them.");
  settings.read("blocks", blocks, 1, 16, "The number of residual blocks at each level.");
  settings.read("norm_momentum", norm_momentum, 1e-4, 1,
                "The momentum of the batch norms after the sparse convolutions.");
  q_net.layer.declare(settings, "query_width");
  settings.read("neighbours", q_net.neighbours, 1, 256,
                "The k of the kNN attention: how many of the nearest voxels of a level each query "
                "attends to.");
  settings.read("rounds", q_net.rounds, 1, 16,
                "The number of cross-attention layers in the Q-Net of each level. A self-attention "
                "layer among the voxels lies between each two.");
  settings.require(widths.size() >= 2 && widths.size() <= kMaxLevels, "widths",
                   fmt::format("have 2 to {} values", kMaxLevels));
}

EqNet::EqNet(EqNetOptions options, int64_t inputs) : options_(std::move(options)) {
  const auto& widths = options_.widths;
  levels_.push_back(&add<Level>("levels.0", kSubmanifoldKernelVolume, inputs, widths[0], options_));
  for (size_t i = 1; i < widths.size(); ++i) {
    downsampling_.push_back({.size = i < 3 ? 2 : 3, .stride = 2, .padding = 1});
    levels_.push_back(&add<Level>(fmt::format("levels.{}", i), downsampling_.back().volume(),
                                  widths[i - 1], widths[i], options_));
    q_nets_.push_back(&add<QNet>(fmt::format("q_nets.{}", i), widths[i], options_.q_net));
  }
}

void EqNet::prepare(Sample& sample, Random& /*random*/) const {
  VoxelPyramid::prepare(sample, downsampling_);
}

void EqNet::zero_input_weights(const std::vector<int64_t>& columns) {
  levels_[0]->entry().conv().zero_input_weights(columns);
}

std::vector<int64_t> EqNet::aux_widths() const {
  std::vector<int64_t> widths(q_nets_.size() * options_.q_net.rounds, width());
  return widths;
}

Encoding EqNet::encode(const Batch& batch) const {
  const VoxelPyramid pyramid(batch);
  const nn::KernelMap finest = pyramid.submanifold_map(0);
  Tensor x = (*levels_[0])(pyramid.features(), finest, finest);
  std::vector<QNet::Supports> supports;
  for (size_t level = 1; level < levels_.size(); ++level) {
    x = (*levels_[level])(x, pyramid.downsampling_map(level), pyramid.submanifold_map(level));
    supports.push_back(q_nets_[level - 1]->refine(x, pyramid.centres(level)));
  }

  const auto query = [this, supports](const ops::Scenes& queries) {
    std::vector<Tensor> results;
    std::vector<Tensor> aux_features;
    for (size_t i = q_nets_.size(); i-- > 0;) {
      std::ranges::copy(q_nets_[i]->query(queries, supports[i]), std::back_inserter(aux_features));
      results.push_back(aux_features.back());
    }
    return QueryFeatures{at::cat(results, 1), aux_features};
  };
  return {supports[0].features, supports[0].positions.xyz, supports[0].positions.offsets, query};
}

}  // namespace pointveil
