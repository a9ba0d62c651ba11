#include "pointveil/data/scenes/scan_stats.h"

namespace pointveil::data {
namespace {

constexpr int64_t kNeighbourhood = 9;  // a point and its eight nearest

/// Returns 0 if there are no values.
double quantile_of(std::vector<double> values, double fraction) {
  if (values.empty()) return 0;
  const auto rank = static_cast<ptrdiff_t>(fraction * static_cast<double>(values.size()));
  std::ranges::nth_element(values, values.begin() + rank);
  return values[rank];
}

double quantile_of(const Tensor& values, double fraction) {
  const Tensor dense = values.contiguous();
  return quantile_of({elements<double>(dense).begin(), elements<double>(dense).end()}, fraction);
}

/// Measures the height, the density and its unevenness, given the spacing.
void measure_surroundings(const PointStore& store, ScanStats& stats) {
  constexpr size_t kSamples = 200;
  constexpr double kRadius = 8;  // in spacings
  const double radius = kRadius * stats.spacing;
  std::vector<double> heights, densities;
  store.for_each_sample(kSamples, [&](const io::ScanPoint& sample) {
    std::vector<double> drops;
    store.for_each_in(Area::around(sample.xyz, radius), [&](const io::ScanPoint& point) {
      drops.push_back(sample.xyz[2] - point.xyz[2]);
    });
    densities.push_back(static_cast<double>(drops.size()) / (4 * radius * radius));
    heights.push_back(quantile_of(std::move(drops), 0.97));  // not the lowest, which may be noise
  });
  stats.height = std::max(0., quantile_of(std::move(heights), 0.95));
  stats.density = quantile_of(densities, 0.5);
  stats.unevenness = quantile_of(densities, 0.9) / quantile_of(densities, 0.1);
}

}  // namespace

ScanStats ScanStats::of(const PointStore& store) {
  constexpr size_t kSamples = 1000;
  constexpr double kMaxEigenvalueRatio = 0.05;  // of a flat patch: the smallest over the second
  constexpr double kMinCosine = 0.8;            // of 37 degrees, so that a hillside faces up
  std::vector<double> values;
  store.for_each_sample(kSamples, [&](const io::ScanPoint& sample) {
    const std::vector<Vec3> nearest = store.nearest_positions(sample.xyz, kNeighbourhood);
    if (std::ssize(nearest) < kNeighbourhood) return;
    for (const Vec3& xyz : nearest) values.insert(values.end(), xyz.begin(), xyz.end());
  });
  if (values.empty()) return {};
  const Tensor patches = at::tensor(values).view({-1, kNeighbourhood, 3});
  const Tensor samples = patches.select(1, 0);
  const Tensor distances = (patches.select(1, -1) - samples).norm(2, 1);
  if (!distances.square().isfinite().all().item<bool>()) return {};

  const Tensor centred = patches - patches.mean(1, /*keepdim=*/true);
  const auto [variances, directions] = at::linalg_eigh(centred.mT().bmm(centred) / kNeighbourhood);
  const Tensor is_flat = variances.select(1, 0) < kMaxEigenvalueRatio * variances.select(1, 1);
  const Tensor normals = directions.select(2, 0).abs();

  ScanStats stats{.spacing =
                      std::max(quantile_of(distances, 0.5), 0.6 * quantile_of(distances, 0.9))};
  measure_surroundings(store, stats);
  stats.roughness = quantile_of(variances.select(1, 0).clamp_min(0).sqrt(), 0.2);
  for (int64_t axis = 0; axis < 3; ++axis) {
    const Tensor faces = is_flat & (normals.select(1, axis) > kMinCosine);
    stats.facing[axis] = faces.mean(at::kDouble).item<double>();
    stats.extent[axis] =
        quantile_of(samples.select(1, axis), 0.99) - quantile_of(samples.select(1, axis), 0.01);
  }
  return stats;
}

ScanStats ScanStats::typical(std::span<const ScanStats> scans) {
  const auto median = [&](const auto& value_of) {
    std::vector<double> values;
    for (const ScanStats& scan : scans) {
      if (scan.spacing > 0) values.push_back(std::invoke(value_of, scan));
    }
    return quantile_of(std::move(values), 0.5);
  };
  ScanStats result{median(&ScanStats::spacing), median(&ScanStats::height),
                   median(&ScanStats::roughness)};
  result.density = median(&ScanStats::density);
  result.unevenness = median(&ScanStats::unevenness);
  for (size_t axis = 0; axis < 3; ++axis) {
    result.facing[axis] = median([&](const ScanStats& scan) { return scan.facing[axis]; });
    for (const ScanStats& scan : scans)
      result.extent[axis] = std::max(result.extent[axis], scan.extent[axis]);
  }
  return result;
}

}  // namespace pointveil::data
