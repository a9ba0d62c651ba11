#include "pointveil/ops/shape_context.h"

#include <numbers>

#include "pointveil/core/context.h"
#include "pointveil/ops/cpu/kernels.h"
#include "pointveil/ops/points.h"

namespace pointveil::ops {
namespace {

Tensor reference_shape_context(const Tensor& queries, const Tensor& xyz,
                               const ShapeContextBins& bins) {
  using std::numbers::pi;
  const NeighbourLists near = within_radius(Scenes::one(queries), Scenes::one(xyz), bins.radius);
  const Tensor query_rows = at::repeat_interleave(near.offsets.diff());
  const Tensor offsets = gather_rows(xyz, near.rows) - gather_rows(queries, query_rows);
  const Tensor is_nonzero = offsets.ne(0).any(1);
  const Tensor nonzero_offsets = offsets.index({is_nonzero}).to(at::kDouble);
  const Tensor distance = nonzero_offsets.norm(2, 1);

  // These three are normalised to [0, 1].
  const Tensor polar = (nonzero_offsets.select(1, 2) / distance).acos() / pi;
  const Tensor azimuth =
      (at::atan2(nonzero_offsets.select(1, 1), nonzero_offsets.select(1, 0)) / (2 * pi))
          .remainder(1);
  const Tensor radial =
      (distance / bins.softening).log1p() / std::log1p(bins.radius / bins.softening);
  const auto bin = [](const Tensor& fraction, int64_t count) {
    constexpr double kRounding = 1e-12;  // a point on an edge belongs to the bin after it
    return (fraction * count + kRounding).to(at::kLong).clamp_max(count - 1);
  };

  Tensor occupied = at::zeros({queries.size(0), bins.count()}, queries.options().dtype(at::kBool));
  int64_t first = 0;
  for (const auto& [polars, azimuths, radials] : bins.partitions) {
    const Tensor bin_index =
        (bin(polar, polars) * azimuths + bin(azimuth, azimuths)) * radials + bin(radial, radials);
    occupied.index_put_({query_rows.index({is_nonzero}), first + bin_index}, true);
    first += polars * azimuths * radials;
  }
  return occupied;
}

}  // namespace

int64_t ShapeContextBins::count() const {
  int64_t total = 0;
  for (const Partition& partition : partitions) total += partition.count();
  return total;
}

Tensor ShapeContextBins::finest_bin_centres() const {
  const auto centres = [](int64_t count, at::IntArrayRef shape) {
    return ((at::arange(count, at::kFloat) + 0.5) / count).view(shape);
  };
  const Tensor polar = centres(partitions.back().polar, {-1, 1, 1}) * std::numbers::pi;
  const Tensor azimuth = centres(partitions.back().azimuth, {-1, 1}) * 2 * std::numbers::pi;
  const Tensor distance =
      (centres(partitions.back().radial, {-1}) * std::log1p(radius / softening)).expm1() *
      softening;
  const Tensor horizontal = distance * polar.sin();
  return at::stack(at::broadcast_tensors({horizontal * azimuth.cos(), horizontal * azimuth.sin(),
                                          distance * polar.cos()}),
                   3)
      .view({-1, 3});
}

Tensor shape_context(const Tensor& queries, const Tensor& xyz, const ShapeContextBins& bins) {
  check_cloud("shape_context", "queries", queries);
  check_cloud("shape_context", "xyz", xyz);
  check_same_device("shape_context", queries, xyz);
  const auto is_empty = [](const auto& part) {
    return std::min({part.polar, part.azimuth, part.radial}) < 1;
  };
  if (!(bins.radius > 0 && bins.softening > 0) || std::ranges::any_of(bins.partitions, is_empty)) {
    throw Error("shape_context: the radius, the softening and each count of bins must be above 0");
  }
  if constexpr (kHasCpuKernels) {
    if (suits_cpu_kernels(xyz))
      return cpu::shape_context(queries.contiguous(), xyz.contiguous(), bins);
  }
  return reference_shape_context(queries, xyz, bins);
}

}  // namespace pointveil::ops
