// SIMD helpers for the kernels. Highway includes this once for each target, hence the toggling
// guard.
#if defined(POINTVEIL_OPS_CPU_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef POINTVEIL_OPS_CPU_VECTORS_INL_H
#undef POINTVEIL_OPS_CPU_VECTORS_INL_H
#else
#define POINTVEIL_OPS_CPU_VECTORS_INL_H
#endif

#include <hwy/highway.h>

#include <cstdint>

#include "pointveil/ops/arithmetic.h"

HWY_BEFORE_NAMESPACE();
namespace pointveil::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kF;
inline constexpr hn::ScalableTag<int32_t> kI;
inline constexpr int64_t kLanes = hn::MaxLanes(kF);
using Floats = hn::Vec<decltype(kF)>;
using Ints = hn::Vec<decltype(kI)>;

HWY_INLINE Floats splat(float value) { return hn::Set(kF, value); }
HWY_INLINE Ints splat_index(int64_t value) { return hn::Set(kI, static_cast<int32_t>(value)); }

/// Loads `count` floats. The other lanes are 0.
HWY_INLINE Floats load(const float* from, int64_t count = kLanes) {
  return count == kLanes ? hn::LoadU(kF, from) : hn::LoadN(kF, from, count);
}

HWY_INLINE void store(Floats values, float* to, int64_t count = kLanes) {
  count == kLanes ? hn::StoreU(values, kF, to) : hn::StoreN(values, kF, to, count);
}

/// Calls `body(start, count)` for each vector of [0, size). Only the last may be short, and the
/// others compile without the test for it.
template <typename Body>
HWY_INLINE void for_each_vector(int64_t size, const Body& body) {
  int64_t start = 0;
  for (; start + kLanes <= size; start += kLanes) [[clang::always_inline]]
    body(start, kLanes);
  if (start < size) body(start, size - start);
}

/// Returns the squared distances from one point to a vector of points.
HWY_INLINE Floats squared_distance(const float* point, Floats x, Floats y, Floats z) {
  const Floats dx = x - splat(point[0]);
  const Floats dy = y - splat(point[1]);
  const Floats dz = z - splat(point[2]);
  return POINTVEIL_SQUARED_LENGTH(dx, dy, dz);
}

}  // namespace pointveil::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
