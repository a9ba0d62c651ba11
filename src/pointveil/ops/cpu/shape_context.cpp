#include <ATen/Parallel.h>

#include <algorithm>
#include <numbers>

#include "pointveil/core/point_cloud.h"
#include "pointveil/ops/cpu/axes.h"
#include "pointveil/ops/cpu/kernels.h"
#include "pointveil/ops/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pointveil/ops/cpu/shape_context.cpp"
#include <hwy/foreach_target.h>

#include "pointveil/ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pointveil::ops::cpu::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

/// The bin edges of one partition. Along each axis, a point's bin is the number of edges that it
/// has passed, which needs no arc cosine, arc tangent or logarithm.
struct Edges {
  struct Ray {
    float x, y;
    bool in_first_half;
  };

  std::vector<float> cosines, distances;
  std::vector<Ray> rays;

  Edges(const ShapeContextBins::Partition& partition, const ShapeContextBins& bins) {
    using std::numbers::pi;
    const auto snap_to_zero = [](double value) {
      return std::abs(value) < 1e-12 ? 0.F : static_cast<float>(value);
    };
    const auto fraction = [](int64_t edge, int64_t count) {
      return static_cast<double>(edge) / static_cast<double>(count);
    };
    for (int64_t i = 1; i < partition.polar; ++i)
      cosines.push_back(snap_to_zero(std::cos(pi * fraction(i, partition.polar))));
    for (int64_t i = 1; i < partition.azimuth; ++i) {
      const double angle = 2 * pi * fraction(i, partition.azimuth);
      rays.push_back({snap_to_zero(std::cos(angle)), snap_to_zero(std::sin(angle)),
                      2 * i < partition.azimuth});
    }
    for (int64_t i = 1; i < partition.radial; ++i) {
      distances.push_back(
          snap_to_zero(bins.softening * std::expm1(fraction(i, partition.radial) *
                                                   std::log1p(bins.radius / bins.softening))));
    }
  }

  int64_t count() const {
    return (std::ssize(cosines) + 1) * (std::ssize(rays) + 1) * (std::ssize(distances) + 1);
  }

  Ints bins_of(Floats x, Floats y, Floats z) const {
    const Floats zero = splat(0);
    const Floats distance = hn::Sqrt(x * x + y * y + z * z);
    x = hn::IfThenElse(hn::And(x == zero, y == zero), splat(1), x);  // straight up has azimuth 0
    const auto in_second_half =
        hn::Or(y < zero, hn::And(y == zero, x < zero));  // an azimuth of π or more

    Floats bin = zero;
    const auto count = [&](auto passed) { bin += hn::IfThenElseZero(passed, splat(1)); };
    for (const float cosine : cosines) count(z <= distance * splat(cosine));
    bin *= splat(static_cast<float>(rays.size() + 1));
    for (const Ray& ray : rays) {
      const auto on_its_left = splat(ray.x) * y >= splat(ray.y) * x;
      count(ray.in_first_half ? hn::Or(in_second_half, on_its_left)
                              : hn::And(in_second_half, on_its_left));
    }
    bin *= splat(static_cast<float>(distances.size() + 1));
    for (const float edge : distances) count(distance >= splat(edge));
    return hn::ConvertTo(kI, bin);
  }
};

/// A cloud sorted into grid cells that are at least as wide as the radius. The 27 cells around a
/// query are nine contiguous runs of points.
class Grid {
 public:
  Grid(const Tensor& xyz, double radius) : squared_radius_(static_cast<float>(radius * radius)) {
    const Bounds bounds = Bounds::of(xyz.to(at::kDouble));
    corner_ = bounds.min;
    side_ = radius * 1.001;
    for (size_t axis = 0; axis < 3; ++axis)
      side_ = std::max(side_, (bounds.max[axis] - corner_[axis]) / (kMaxVoxels - 8));

    const float* const points = xyz.data_ptr<float>();
    std::vector<std::pair<int64_t, int64_t>> order;
    for (int64_t row = 0; row < xyz.size(0); ++row)
      order.emplace_back(key_of(points + 3 * row), row);
    std::ranges::sort(order);
    std::vector<float> sorted;
    for (const auto& [key, row] : order) {
      keys_.push_back(key);
      sorted.insert(sorted.end(), points + 3 * row, points + 3 * row + 3);
    }
    points_.assign(sorted.data(), xyz.size(0), 0);
  }

  /// Fills `neighbours` with the offsets from `query` to the points within the radius, except zero
  /// offsets.
  void gather(const float* query, Axes& neighbours) const {
    neighbours.size = 0;
    const int64_t query_key = key_of(query);
    for (int64_t run = 0; run < 9; ++run) {
      const int64_t middle = query_key + voxel_key(run / 3 - 1, run % 3 - 1, 0);
      const auto begin = std::ranges::lower_bound(keys_, middle - 1);
      const int64_t first = begin - keys_.begin();
      const int64_t size = std::upper_bound(begin, keys_.end(), middle + 1) - begin;
      if (const int64_t capacity = neighbours.size + size + kLanes;
          std::ssize(neighbours.x) < capacity) {
        for (auto* axis : {&neighbours.x, &neighbours.y, &neighbours.z}) axis->resize(2 * capacity);
      }
      for_each_vector(size, [&](int64_t at, int64_t count) {
        const Floats x = load(&points_.x[first + at], count) - splat(query[0]);
        const Floats y = load(&points_.y[first + at], count) - splat(query[1]);
        const Floats z = load(&points_.z[first + at], count) - splat(query[2]);
        const Floats squared = x * x + y * y + z * z;
        const auto near = hn::And(hn::FirstN(kF, count),
                                  hn::And(squared > splat(0), squared < splat(squared_radius_)));
        hn::CompressStore(x, near, kF, &neighbours.x[neighbours.size]);
        hn::CompressStore(y, near, kF, &neighbours.y[neighbours.size]);
        neighbours.size +=
            static_cast<int64_t>(hn::CompressStore(z, near, kF, &neighbours.z[neighbours.size]));
      });
    }
  }

 private:
  int64_t key_of(const float* point) const {
    const auto along = [&](size_t axis) {
      return static_cast<int64_t>(
          std::clamp((point[axis] - corner_[axis]) / side_ + 3, 1.0, kMaxVoxels - 2.0));
    };
    return voxel_key(along(0), along(1), along(2));
  }

  float squared_radius_;
  Vec3 corner_{};
  double side_;
  std::vector<int64_t> keys_;
  Axes points_;
};

void mark_bins(const Axes& offsets, const Edges& edges, bool* occupied) {
  for_each_vector(offsets.size, [&](int64_t at, int64_t count) {
    std::array<int32_t, kLanes> bins{};
    hn::StoreU(edges.bins_of(load(&offsets.x[at]), load(&offsets.y[at]), load(&offsets.z[at])), kI,
               bins.data());
    for (int64_t lane = 0; lane < count; ++lane) occupied[bins[lane]] = true;
  });
}

}  // namespace

Tensor occupied_bins(const Tensor& queries, const Tensor& xyz, const ShapeContextBins& bins) {
  const Grid grid(xyz, bins.radius);
  std::vector<Edges> partitions;
  for (const auto& partition : bins.partitions) partitions.emplace_back(partition, bins);

  Tensor occupied = at::zeros({queries.size(0), bins.count()}, at::kBool);
  at::parallel_for(0, queries.size(0), 256, [&](int64_t begin, int64_t end) {
    Axes offsets;
    bool* next = occupied.data_ptr<bool>() + begin * occupied.size(1);
    for (int64_t q = begin; q < end; ++q) {
      grid.gather(queries.data_ptr<float>() + 3 * q, offsets);
      for (const Edges& edges : partitions) {
        mark_bins(offsets, edges, next);
        next += edges.count();
      }
    }
  });
  return occupied;
}

}  // namespace pointveil::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pointveil::ops::cpu {

HWY_EXPORT(occupied_bins);

Tensor shape_context(const Tensor& queries, const Tensor& xyz, const ShapeContextBins& bins) {
  return HWY_DYNAMIC_DISPATCH(occupied_bins)(queries, xyz, bins);
}

}  // namespace pointveil::ops::cpu
#endif
