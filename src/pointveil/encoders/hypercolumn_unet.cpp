#include "pointveil/encoders/hypercolumn_unet.h"

#include <fmt/format.h>

#include <numeric>

namespace pointveil {

void HypercolumnUnetOptions::declare(Settings& settings) {
  VoxelPyramid::declare_widths(settings, widths);
  settings.read("depths", depths, 0, 16,
                "The number of residual convolutions at each level, on the way down.");
  settings.require(depths.size() == widths.size(), "depths",
                   "have as many values as encoder.widths");
}

HypercolumnUnet::HypercolumnUnet(HypercolumnUnetOptions options, int64_t inputs)
    : options_(std::move(options)),
      stem_(add<nn::SparseConv>("stem", kSubmanifoldKernelVolume, inputs, options_.widths.front())),
      levels_(options_.widths.size()) {
  for (size_t i = 0; i < levels_.size(); ++i) {
    Level& level = levels_[i];
    const std::string path = fmt::format("levels.{}.", i);
    const int64_t channels = options_.widths[i];
    for (int64_t unit = 0; unit < options_.depths[i]; ++unit) {
      level.residuals.push_back(&add<SparseConvUnit>(fmt::format("{}residuals.{}", path, unit),
                                                     kSubmanifoldKernelVolume, channels, channels));
    }
    level.norm_relu =
        &add<nn::BatchNorm>(path + "norm", channels, nn::Activation::kRelu, kSparseNorm);
    if (i + 1 == levels_.size()) break;
    const int64_t coarser = options_.widths[i + 1];
    const int64_t kernel_volume = ops::kDownsampleBy2.volume();
    level.down = &add<SparseConvUnit>(path + "down", kernel_volume, channels, coarser);
    level.up = &add<SparseConvUnit>(path + "up", kernel_volume, coarser, channels);
  }
}

void HypercolumnUnet::prepare(Sample& sample, Random& /*random*/) const {
  VoxelPyramid::prepare(sample, std::vector(levels_.size() - 1, ops::kDownsampleBy2));
}

int64_t HypercolumnUnet::query_width() const {
  return std::reduce(options_.widths.begin(), options_.widths.end());
}

Encoding HypercolumnUnet::encode(const Batch& batch) const {
  const VoxelPyramid pyramid(batch);
  std::vector<Tensor> features;
  std::vector<nn::KernelMap> down;
  for (size_t i = 0; i < levels_.size(); ++i) {
    const nn::KernelMap map = pyramid.submanifold_map(i);
    if (i > 0) down.push_back(pyramid.downsampling_map(i));
    Tensor x = i == 0 ? stem_(pyramid.features(), map)
                      : (*levels_[i - 1].down)(features.back(), down.back());
    for (const SparseConvUnit* unit : levels_[i].residuals) x = x + (*unit)(x, map);
    features.push_back(x);
  }

  std::vector<Tensor> parents(down.size());  // each voxel's row at the next level
  for (size_t i = down.size(); i-- > 0;) {
    const nn::KernelMap up = down[i].transposed();
    features[i] = features[i] + (*levels_[i].up)(features[i + 1], up);
    parents[i] = up.rows().amax(1).to(at::kLong);
  }
  for (size_t i = 0; i < levels_.size(); ++i) features[i] = (*levels_[i].norm_relu)(features[i]);

  const VoxelLookup finest(pyramid);
  const auto hypercolumns = [features, parents, finest](const ops::Scenes& queries) {
    Tensor rows = finest.rows_at(queries);
    std::vector parts{gather_rows(features[0], rows)};
    for (size_t i = 0; i < parents.size(); ++i) {
      rows = gather_rows(parents[i], rows);
      parts.push_back(gather_rows(features[i + 1], rows));
    }
    return QueryFeatures{at::cat(parts, 1), {}};
  };
  const auto at_all_levels = [features, batch](const ops::Scenes& queries) {
    return QueryFeatures{VoxelPyramid(batch).nearest_at_all_levels(features, queries), {}};
  };
  return {features[0], finest.centres.xyz, finest.centres.offsets, hypercolumns, at_all_levels};
}

}  // namespace pointveil
