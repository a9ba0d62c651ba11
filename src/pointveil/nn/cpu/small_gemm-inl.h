// Highway includes this once for each target, hence the toggling guard.
#if defined(POINTVEIL_NN_CPU_SMALL_GEMM_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef POINTVEIL_NN_CPU_SMALL_GEMM_INL_H
#undef POINTVEIL_NN_CPU_SMALL_GEMM_INL_H
#else
#define POINTVEIL_NN_CPU_SMALL_GEMM_INL_H
#endif

#include <algorithm>

#include "pointveil/ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pointveil::simd::HWY_NAMESPACE {

/// A GEMM for matrices that are so small or scattered that a BLAS would spend its time packing
/// them: out [rows, columns] = a [rows, depth] times b [depth, columns]. `a(r, i)` is an element;
/// `b(i)` and `out(r)` point to rows.
template <typename A, typename B, typename Out>
struct SmallGemm {
  int64_t rows, depth, columns;
  A a;
  B b;
  Out out;

  template <bool Accumulate>
  HWY_INLINE void run() const {
    int64_t c = 0;
    const auto vectors_left = [&] { return (columns - c) / kLanes; };
    for (; vectors_left() >= 3 && vectors_left() != 4; c += 3 * kLanes)
      strip<4, 3, Accumulate>(c, kLanes);
    for (; vectors_left() >= 2; c += 2 * kLanes) strip<6, 2, Accumulate>(c, kLanes);
    for (; vectors_left() >= 1; c += kLanes) strip<8, 1, Accumulate>(c, kLanes);
    if (c < columns) strip<4, 1, Accumulate>(c, columns - c);
  }

  /// Computes `Vectors` vectors of columns from `column` on, each `count` floats long.
  template <int64_t Rows, int64_t Vectors, bool Accumulate>
  HWY_INLINE void strip(int64_t column, int64_t count) const {
    int64_t first = 0;
    // A tile of 4 rows is slower for each row, so it is used only for a remainder that fits in it.
    for (; rows - first > 4; first += Rows) tile<Rows, Vectors, Accumulate>(first, column, count);
    if (first < rows) tile<4, Vectors, Accumulate>(first, column, count);
  }

  template <int64_t Rows, int64_t Vectors, bool Accumulate>
  HWY_INLINE void tile(int64_t first, int64_t column, int64_t count) const {
    // Past the last row, the last row is computed again, from the same start to the same result.
    const auto row = [&](int64_t r) { return std::min(first + r, rows - 1); };
    Floats sums[Rows][Vectors];  // NOLINT(*-c-arrays): std::array would drop their attributes
    HWY_UNROLL(8)
    for (int64_t r = 0; r < Rows; ++r) {
      for (int64_t v = 0; v < Vectors; ++v) {
        sums[r][v] = Accumulate ? load(out(row(r)) + column + v * kLanes, count) : splat(0);
      }
    }
    for (int64_t i = 0; i < depth; ++i) {
      HWY_UNROLL(8)
      for (int64_t r = 0; r < Rows; ++r) {
        const Floats factor = splat(a(row(r), i));
        for (int64_t v = 0; v < Vectors; ++v) {
          sums[r][v] = hn::MulAdd(factor, load(b(i) + column + v * kLanes, count), sums[r][v]);
        }
      }
    }
    HWY_UNROLL(8)
    for (int64_t r = 0; r < Rows; ++r) {
      for (int64_t v = 0; v < Vectors; ++v) {
        store(sums[r][v], out(row(r)) + column + v * kLanes, count);
      }
    }
  }
};

}  // namespace pointveil::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
