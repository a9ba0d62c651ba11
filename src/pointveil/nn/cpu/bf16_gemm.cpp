// A bf16 GEMM for inputs of varying shape. oneDNN would JIT-compile a kernel for each new shape,
// and scenes never have the same number of rows twice. It would also need separate passes to round
// each operand and to run the epilogue. "Depth" is the inner dimension, K.

#include "pointveil/nn/cpu/bf16_gemm.h"

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <memory>

#define BF16_TARGET __attribute__((target("avx512f,avx512bw,avx512vl,avx512dq,avx512bf16")))

namespace pointveil::nn::cpu {
namespace {

/// Two bf16 values that are adjacent along the depth: what one lane multiplies at once.
using Pair = uint32_t;

constexpr int64_t kLanes = 16;
constexpr int64_t kTileRows = 6;  // with kPanel, 24 of the 32 registers
constexpr int64_t kPanel = 4 * kLanes;
constexpr int64_t kBlockRows = 96;
constexpr int64_t kBlockColumns = 384;  // so that a packed block of b stays in the L2 cache
constexpr int64_t kMaxPairs = 288;

struct alignas(64) Packed {
  std::array<Pair, kBlockRows * kMaxPairs> a;
  std::array<Pair, kBlockColumns * kMaxPairs> b;
};

constexpr int64_t ceil_div(int64_t count, int64_t size) { return (count + size - 1) / size; }

__mmask16 first_lanes(int64_t count) {
  return static_cast<__mmask16>((1U << std::clamp<int64_t>(count, 0, kLanes)) - 1);
}

/// Rounds two runs of up to 16 floats to bf16, and concatenates them.
BF16_TARGET __m512i rounded(const float* low, int64_t low_count, const float* high,
                            int64_t high_count) {
  return __m512i(_mm512_cvtne2ps_pbh(_mm512_maskz_loadu_ps(first_lanes(high_count), high),
                                     _mm512_maskz_loadu_ps(first_lanes(low_count), low)));
}

BF16_TARGET __m512i pairs_along(const float* from, int64_t count) {
  return rounded(from, count, from + kLanes, count - kLanes);
}

/// For `source` [depth, width] with adjacent columns: pair p of column c goes to
/// `to[c / panel * panel * pairs + p * panel + c % panel]`.
BF16_TARGET void pack_across(Matrix source, int64_t panel, Pair* to) {
  constexpr int64_t kPrefetchRows = 8;  // rows are too far apart for the hardware prefetcher
  const __m512i lane = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const __m512i interleave = _mm512_add_epi32(_mm512_mullo_epi32(lane, _mm512_set1_epi32(0x10001)),
                                              _mm512_set1_epi32(kLanes << 16));
  const int64_t pairs = ceil_div(source.rows, 2);
  for (int64_t p = 0; p < pairs; ++p) {
    const float* even = source.row(2 * p);
    const float* odd = even + source.row_stride;
    const int64_t odd_count = 2 * p + 1 < source.rows ? source.columns : 0;
    for (int64_t first = 0; first < source.columns; first += panel) {
      for (int64_t c = first; c < std::min(source.columns, first + panel); c += kLanes) {
        __builtin_prefetch(even + kPrefetchRows * source.row_stride + c);
        __builtin_prefetch(odd + kPrefetchRows * source.row_stride + c);
        const __m512i both = rounded(even + c, source.columns - c, odd + c, odd_count - c);
        _mm512_store_si512(to + first * pairs + p * panel + c - first,
                           _mm512_permutexvar_epi16(interleave, both));
      }
    }
  }
}

/// For `source` [rows, depth] with adjacent columns: pair p of row r goes to
/// `to[r * kMaxPairs + p]`.
BF16_TARGET void pack_along(Matrix source, Pair* to) {
  for (int64_t r = 0; r < source.rows; ++r) {
    for (int64_t c = 0; c < source.columns; c += 2 * kLanes) {
      __builtin_prefetch(source.row(r + 2) + c);
      __builtin_prefetch(source.row(r + 2) + c + kLanes);
      _mm512_store_si512(to + r * kMaxPairs + c / 2,
                         pairs_along(source.row(r) + c, source.columns - c));
    }
  }
}

/// As `pack_across` with panels of `kPanel`, for the transpose of `source` [width, depth].
BF16_TARGET void pack_transposed(Matrix source, Pair* to) {
  const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  const __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(kLanes / 2));
  const int64_t pairs = ceil_div(source.columns, 2);
  for (int64_t r = 0; r < source.rows; r += kLanes) {
    for (int64_t p = 0; p < pairs; p += kLanes) {
      __m512i square[kLanes];  // NOLINT(*-c-arrays): std::array would drop their attributes
#pragma unroll
      for (int64_t i = 0; i < kLanes; ++i) {
        const float* from = source.row(r + i) + 2 * p;
        __builtin_prefetch(from + kLanes * source.row_stride);
        __builtin_prefetch(from + kLanes * source.row_stride + kLanes);
        square[i] = pairs_along(from, r + i < source.rows ? source.columns - 2 * p : 0);
      }
#pragma unroll
      for (int round = 0; round < 4; ++round) {  // four perfect shuffles transpose it
        __m512i before[kLanes];                  // NOLINT(*-c-arrays)
        std::copy_n(square, kLanes, before);
#pragma unroll
        for (int64_t i = 0; i < kLanes; ++i)
          square[i] = _mm512_permutex2var_epi32(before[i / 2], i % 2 == 0 ? low : high,
                                                before[i / 2 + kLanes / 2]);
      }
      Pair* const first = to + r / kPanel * kPanel * pairs + p * kPanel + r % kPanel;
#pragma unroll
      for (int64_t i = 0; i < kLanes; ++i) {
        if (p + i < pairs) _mm512_store_si512(first + i * kPanel, square[i]);
      }
    }
  }
}

/// The arguments of the micro-kernel: up to `kTileRows` rows of one panel.
struct Tile {
  const Pair* a;
  const Pair* b;
  int64_t pairs;
  std::array<const float*, kTileRows> starts;  ///< the initial value of each row's sums, or null
  Matrix out;
};

/// Pair p of row r of a is at `r * RowStep + p * PairStep`.
template <int64_t Vectors, int64_t RowStep, int64_t PairStep>
BF16_TARGET void run_tile(const Tile& tile) {
  __m512 sums[kTileRows][Vectors] = {};  // NOLINT(*-c-arrays)
  for (int64_t r = 0; r < tile.out.rows; ++r) {
    for (int64_t v = 0; v < Vectors; ++v) __builtin_prefetch(tile.out.row(r) + v * kLanes, 1);
  }
  for (int64_t p = 0; p < tile.pairs; ++p) {
#pragma unroll
    for (int64_t r = 0; r < kTileRows; ++r) {
      const auto factor =
          __m512bh(_mm512_set1_epi32(static_cast<int>(tile.a[r * RowStep + p * PairStep])));
#pragma unroll
      for (int64_t v = 0; v < Vectors; ++v)
        sums[r][v] = _mm512_dpbf16_ps(
            sums[r][v], factor, __m512bh(_mm512_load_si512(tile.b + p * kPanel + v * kLanes)));
    }
  }
  const Matrix out = tile.out;
  const __mmask16 last = first_lanes(out.columns - (Vectors - 1) * kLanes);
#pragma unroll
  for (int64_t r = 0; r < kTileRows; ++r) {
    if (r >= out.rows) break;
    const float* start = tile.starts[r];
#pragma unroll
    for (int64_t v = 0; v < Vectors; ++v) {
      const __mmask16 lanes = v + 1 < Vectors ? first_lanes(kLanes) : last;
      if (start != nullptr) sums[r][v] += _mm512_maskz_loadu_ps(lanes, start + v * kLanes);
      _mm512_mask_storeu_ps(out.row(r) + v * kLanes, lanes, sums[r][v]);
    }
  }
}

/// Multiplies the packed blocks into `out`. `start_of(row)` gives the initial values of that row's
/// sums, or null for zeros.
template <int64_t RowStep, int64_t PairStep, typename Start>
void run_block(const Packed& packed, int64_t pairs, Matrix out, const Start& start_of) {
  constexpr std::array kTiles{run_tile<1, RowStep, PairStep>, run_tile<2, RowStep, PairStep>,
                              run_tile<3, RowStep, PairStep>, run_tile<4, RowStep, PairStep>};
  std::array<const float*, kBlockRows> starts{};
  for (int64_t r = 0; r < out.rows; ++r) starts[r] = start_of(r);
  for (int64_t c = 0; c < out.columns; c += kPanel) {
    for (int64_t r = 0; r < out.rows; r += kTileRows) {
      Tile tile{&packed.a[r * RowStep],
                &packed.b[c * pairs],
                pairs,
                {},
                out.part(r, kTileRows, c, kPanel)};
      for (int64_t i = 0; i < kTileRows; ++i)
        tile.starts[i] = starts[r + i] == nullptr ? nullptr : starts[r + i] + c;
      kTiles[ceil_div(tile.out.columns, kLanes) - 1](tile);
    }
  }
}

}  // namespace

void bf16_gemm(Matrix a, Matrix b, Matrix out, const OutputRange& range, const Epilogue& epilogue) {
  thread_local const auto packed = std::make_unique<Packed>();
  const int64_t depth = a.columns;
  const int64_t step = 2 * ceil_div(ceil_div(depth, 2), ceil_div(depth, 2 * kMaxPairs));
  for (int64_t column = range.first_column; column < range.end_column; column += kBlockColumns) {
    const int64_t columns = std::min(kBlockColumns, range.end_column - column);
    for (int64_t first = 0; first < depth; first += step) {
      const Matrix right = b.part(first, step, column, columns);
      right.column_stride == 1 ? pack_across(right, kPanel, packed->b.data())
                               : pack_transposed(right.transposed(), packed->b.data());
      for (int64_t row = range.first_row; row < range.end_row; row += kBlockRows) {
        const Matrix block =
            out.part(row, std::min(kBlockRows, range.end_row - row), column, columns);
        const Matrix left = a.part(row, block.rows, first, step);
        const auto start_of = [&](int64_t r) -> const float* {
          if (first > 0) return block.row(r);
          return epilogue.bias == nullptr
                     ? nullptr
                     : epilogue.bias + (row + r) / epilogue.rows_per_bias * out.columns + column;
        };
        if (left.column_stride == 1) {
          pack_along(left, packed->a.data());
          run_block<kMaxPairs, 1>(*packed, ceil_div(left.columns, 2), block, start_of);
        } else {
          pack_across(left.transposed(), kBlockRows, packed->a.data());
          run_block<1, kBlockRows>(*packed, ceil_div(left.columns, 2), block, start_of);
        }
        if (first + step >= depth && epilogue.finish) epilogue.finish(block, row, column);
      }
    }
  }
}

}  // namespace pointveil::nn::cpu
