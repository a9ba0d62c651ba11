#include "pointveil/transforms/degrade.h"

namespace pointveil::transforms {
namespace {

double log_uniform(double low, double high, Random& random) {
  return low * std::pow(high / low, random.uniform());
}

}  // namespace

Tensor has_label(const PointCloud& crop) {
  const Tensor has_class = crop.fields.at("label") >= 0;
  return crop.fields.contains("excluded") ? has_class | crop.fields.at("excluded").any(1)
                                          : has_class;
}

PointCloud random_subsample(const PointCloud& crop, double fraction, Random& random) {
  constexpr double kRareLabelFraction = 0.05;  // of the points that are kept
  const Tensor uniform = at::rand({crop.size()}, random.generator());
  Tensor kept = uniform <= uniform.min().clamp_min(fraction);
  const Tensor labelled = has_label(crop);
  if (labelled.sum().item<double>() <= std::max(1., kRareLabelFraction * kept.sum().item<double>()))
    kept |= labelled;
  return crop.select(kept.nonzero().flatten());
}

PointCloud add_low_noise(const PointCloud& crop, double voxel, Random& random) {
  constexpr double kMaxSources = 24;
  constexpr double kMaxClusterSize = 40;
  constexpr double kMinDepthInVoxels = 2;
  constexpr double kMaxDepthInVoxels = 100;
  const auto sources = static_cast<int64_t>(log_uniform(1, kMaxSources + 1, random));
  std::vector<int64_t> copied;
  std::vector<float> shifts;
  for (int64_t source = 0; source < sources; ++source) {
    const int64_t row = random.below(crop.size());
    const double depth = log_uniform(kMinDepthInVoxels, kMaxDepthInVoxels, random);
    const double count = random.below(5) == 0 ? log_uniform(2, kMaxClusterSize, random) : 1;
    const double spread = random.uniform(0.3, 2);
    for (int64_t i = 0; i < static_cast<int64_t>(count); ++i) {
      copied.push_back(row);
      for (const double shift : {spread * random.normal(), spread * random.normal(),
                                 spread / 4 * random.normal() - depth})
        shifts.push_back(static_cast<float>(shift * voxel));
    }
  }
  PointCloud noisy = crop.select(at::cat({at::arange(crop.size()), at::tensor(copied)}));
  noisy.xyz.slice(0, crop.size()) += at::tensor(shifts).view({-1, 3});
  return noisy;
}

}  // namespace pointveil::transforms
