#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "pointveil/ops/arithmetic.h"

// The body of each GPU kernel: the work of one thread, on raw pointers. Clouds are float32 [N, 3].

namespace pointveil::ops::gpu {

POINTVEIL_ANYWHERE inline float squared_distance(const float* a, const float* b) {
  return POINTVEIL_SQUARED_LENGTH(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

/// Brute-force kNN, with one thread for each query. It keeps its k nearest points by insertion
/// sort.
struct NearestSearch {
  const float *queries, *xyz;
  int64_t points, k;
  int64_t* rows;     ///< [queries, k]
  float* distances;  ///< [queries, k]

  POINTVEIL_ANYWHERE void operator()(int64_t query) const {
    int64_t* const neighbours = rows + query * k;
    float* const sorted = distances + query * k;
    float worst = 0;
    for (int64_t row = 0; row < points; ++row) {
      const float distance = squared_distance(queries + 3 * query, xyz + 3 * row);
      if (row >= k && distance >= worst) continue;
      const int64_t last = row < k ? row : k - 1;
      int64_t slot = last;
      for (; slot > 0 && sorted[slot - 1] > distance; --slot) {
        sorted[slot] = sorted[slot - 1];
        neighbours[slot] = neighbours[slot - 1];
      }
      sorted[slot] = distance;
      neighbours[slot] = row;
      worst = sorted[last];
    }
  }
};

/// Ball query, with one thread for each query.
struct BallSearch {
  const float *queries, *xyz;
  int64_t points, count;
  float squared_radius;
  int64_t* rows;  ///< [queries, count]

  POINTVEIL_ANYWHERE void operator()(int64_t query) const {
    int64_t* const neighbours = rows + query * count;
    neighbours[0] = 0;
    int64_t size = 0;
    for (int64_t row = 0; row < points && size < count; ++row) {
      if (squared_distance(queries + 3 * query, xyz + 3 * row) < squared_radius)
        neighbours[size++] = row;
    }
    for (; size < count; ++size) neighbours[size] = neighbours[0];
  }
};

/// Farthest point sampling (FPS), with one thread block for the cloud. Each thread updates the
/// distances of its own points. `block_max(key)` returns the maximum key of all threads, which
/// names the next pick.
struct FarthestSampling {
  const float* xyz;
  int64_t points, count;
  float* nearest;  ///< [points]: squared distance to the nearest pick; infinite at the start
  int64_t* picks;  ///< [count], zeroed

  template <typename BlockMax>
  POINTVEIL_ANYWHERE void operator()(int64_t thread, int64_t threads,
                                     const BlockMax& block_max) const {
    int64_t last = 0;
    for (int64_t i = 1; i < count; ++i) {
      uint64_t best = 0;
      for (int64_t row = thread; row < points; row += threads) {
        nearest[row] =
            row == last ? -1 : fminf(nearest[row], squared_distance(xyz + 3 * last, xyz + 3 * row));
        const uint64_t key = nearest[row] < 0 ? 0 : sort_key(nearest[row], row);
        best = key > best ? key : best;
      }
      last = ~static_cast<uint32_t>(block_max(best));
      if (thread == 0) picks[i] = last;
    }
  }

  /// A key that is higher for a greater distance and, among ties, for a lower row.
  POINTVEIL_ANYWHERE static uint64_t sort_key(float distance, int64_t row) {
    uint32_t bits = 0;
    memcpy(&bits, &distance, sizeof bits);
    return uint64_t{bits} << 32 | ~static_cast<uint32_t>(row);
  }
};

}  // namespace pointveil::ops::gpu
