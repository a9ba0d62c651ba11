#include "pointveil/encoders/eq_net.h"

#include <fmt/format.h>

#include "pointveil/nn/conv_unit.h"

namespace pointveil {

using nn::Activation;
using Unit = nn::ConvUnit;

/// The stem or a strided convolution, then residual blocks.
class EqNet::Level : public nn::Module {
 public:
  Level(int64_t places, int64_t inputs, int64_t width, const EqNetOptions& options)
      : entry_(add<Unit>("entry", places, inputs, width, /*with_bias=*/false, Activation::kRelu,
                         options.norm_momentum)) {
    for (int64_t block = 0; block < options.blocks; ++block) {
      const auto unit = [&](int place, Activation activation) {
        return &add<Unit>(fmt::format("blocks.{}.{}", block, place), kSubmanifoldPlaces, width,
                          width, /*with_bias=*/true, activation, options.norm_momentum);
      };
      blocks_.push_back({unit(0, Activation::kRelu), unit(1, Activation::kNone)});
    }
  }

  Tensor operator()(const Tensor& finer, const nn::KernelMap& into,
                    const nn::KernelMap& within) const {
    Tensor x = entry_(finer, into);
    for (const auto& [first, second] : blocks_)
      x = at::relu(x + (*second)((*first)(x, within), within));
    return x;
  }

  const Unit& entry() const { return entry_; }

 private:
  Unit& entry_;
  std::vector<std::array<Unit*, 2>> blocks_;
};

void EqNetOptions::declare(Settings& settings) {
  settings.read("widths", widths, 1, 2048);
  settings.read("blocks", blocks, 1, 16);
  settings.read("norm_momentum", norm_momentum, 1e-4, 1);
  q_net.layer.declare(settings, "query_width");
  settings.read("neighbours", q_net.neighbours, 1, 256);
  settings.read("rounds", q_net.rounds, 1, 16);
  settings.require(widths.size() >= 2 && widths.size() <= kMaxLevels, "widths",
                   fmt::format("have 2 to {} values", kMaxLevels));
}

EqNet::EqNet(EqNetOptions options, int64_t inputs) : options_(std::move(options)) {
  const auto& widths = options_.widths;
  levels_.push_back(&add<Level>("levels.0", kSubmanifoldPlaces, inputs, widths[0], options_));
  for (size_t i = 1; i < widths.size(); ++i) {
    entries_.push_back({.size = i < 3 ? 2 : 3, .stride = 2, .padding = 1});
    levels_.push_back(&add<Level>(fmt::format("levels.{}", i), entries_.back().volume(),
                                  widths[i - 1], widths[i], options_));
    q_nets_.push_back(&add<QNet>(fmt::format("q_nets.{}", i), widths[i], options_.q_net));
  }
}

void EqNet::prepare(Sample& sample, Random& /*random*/) const {
  VoxelPyramid::prepare(sample, entries_);
}

void EqNet::mute_inputs(const std::vector<int64_t>& columns) {
  levels_[0]->entry().conv().mute(columns);
}

std::vector<int64_t> EqNet::aux_widths() const {
  std::vector<int64_t> widths(q_nets_.size() * options_.q_net.rounds, width());
  return widths;
}

Encoding EqNet::encode(const Batch& batch) const {
  const VoxelPyramid pyramid(batch);
  const nn::KernelMap finest = pyramid.within(0);
  Tensor x = (*levels_[0])(pyramid.features(), finest, finest);
  std::vector<QNet::Supports> supports;
  for (size_t level = 1; level < levels_.size(); ++level) {
    x = (*levels_[level])(x, pyramid.into(level), pyramid.within(level));
    supports.push_back(q_nets_[level - 1]->refine(x, pyramid.centres(level)));
  }

  const auto query = [this, supports](const ops::Scenes& queries) {
    std::vector<Tensor> results;
    std::vector<Tensor> aux_features;
    for (size_t i = q_nets_.size(); i-- > 0;) {
      std::ranges::copy(q_nets_[i]->answer(queries, supports[i]), std::back_inserter(aux_features));
      results.push_back(aux_features.back());
    }
    return QueryFeatures{at::cat(results, 1), aux_features};
  };
  return {supports[0].features, supports[0].positions.xyz, supports[0].positions.offsets, query};
}

}  // namespace pointveil
