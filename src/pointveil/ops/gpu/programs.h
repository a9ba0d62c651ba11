#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "pointveil/ops/arithmetic.h"

// What one thread of each GPU kernel does, on raw pointers. Clouds are float32 [N, 3].

namespace pointveil::ops::gpu {

POINTVEIL_ANYWHERE inline float squared_distance(const float* a, const float* b) {
  return POINTVEIL_SQUARED_LENGTH(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

/// A thread for each query, which keeps its k nearest in order as it passes the points.
struct NearestSearch {
  const float *queries, *xyz;
  int64_t points, k;
  int64_t* rows;     ///< [queries, k]
  float* distances;  ///< [queries, k]

  POINTVEIL_ANYWHERE void operator()(int64_t query) const {
    int64_t* const found = rows + query * k;
    float* const sorted = distances + query * k;
    float worst = 0;
    for (int64_t row = 0; row < points; ++row) {
      const float distance = squared_distance(queries + 3 * query, xyz + 3 * row);
      if (row >= k && distance >= worst) continue;
      const int64_t last = row < k ? row : k - 1;
      int64_t place = last;
      for (; place > 0 && sorted[place - 1] > distance; --place) {
        sorted[place] = sorted[place - 1];
        found[place] = found[place - 1];
      }
      sorted[place] = distance;
      found[place] = row;
      worst = sorted[last];
    }
  }
};

/// A thread for each query.
struct BallSearch {
  const float *queries, *xyz;
  int64_t points, count;
  float squared_radius;
  int64_t* rows;  ///< [queries, count]

  POINTVEIL_ANYWHERE void operator()(int64_t query) const {
    int64_t* const found = rows + query * count;
    found[0] = 0;
    int64_t size = 0;
    for (int64_t row = 0; row < points && size < count; ++row) {
      if (squared_distance(queries + 3 * query, xyz + 3 * row) < squared_radius)
        found[size++] = row;
    }
    for (; size < count; ++size) found[size] = found[0];
  }
};

/// One team for the cloud. Each member keeps the distances of its own points, so they need only
/// agree on the farthest: `greatest(bid)` gives each the greatest of their bids.
struct FarthestSampling {
  const float* xyz;
  int64_t points, count;
  float* nearest;  ///< [points]: from each to the picks so far; infinite at the start
  int64_t* picks;  ///< [count], zeroed

  template <typename Greatest>
  POINTVEIL_ANYWHERE void operator()(int64_t member, int64_t members,
                                     const Greatest& greatest) const {
    int64_t last = 0;
    for (int64_t i = 1; i < count; ++i) {
      uint64_t best = 0;
      for (int64_t row = member; row < points; row += members) {
        nearest[row] =
            row == last ? -1 : fminf(nearest[row], squared_distance(xyz + 3 * last, xyz + 3 * row));
        const uint64_t own = nearest[row] < 0 ? 0 : bid(nearest[row], row);
        best = own > best ? own : best;
      }
      last = ~static_cast<uint32_t>(greatest(best));
      if (member == 0) picks[i] = last;
    }
  }

  /// Higher for a greater distance, and then for a lower row.
  POINTVEIL_ANYWHERE static uint64_t bid(float distance, int64_t row) {
    uint32_t bits = 0;
    memcpy(&bits, &distance, sizeof bits);
    return uint64_t{bits} << 32 | ~static_cast<uint32_t>(row);
  }
};

}  // namespace pointveil::ops::gpu
