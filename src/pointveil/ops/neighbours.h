#pragma once

#include "pointveil/core/batch.h"

namespace pointveil::ops {

struct Neighbours {
  Tensor rows;               ///< int64 [Q, k]
  Tensor squared_distances;  ///< float32 [Q, k]
};

/// k-nearest-neighbour (kNN) search: returns the k points of `xyz` (float32 [N, 3]) that are
/// nearest to each of `queries` (float32 [Q, 3]). Neither may be empty.
///
/// The nearest comes first, and ties go to the lowest row. With k > N, the N neighbours repeat in
/// order. The search is exact and not differentiable. The CPU kernel uses brute force for small
/// inputs, and a tree for large ones.
Neighbours nearest_neighbours(const Tensor& queries, const Tensor& xyz, int64_t k);

/// The clouds of a batch, concatenated.
struct Scenes {
  Tensor xyz;      ///< float32 [N, 3]
  Tensor offsets;  ///< int64 [scenes + 1], as in `Batch::offsets`

  static Scenes one(const Tensor& xyz) { return {xyz, at::tensor({int64_t{0}, xyz.size(0)})}; }

  /// Wraps clouds of equal size, [scenes, N, 3].
  static Scenes stacked(const Tensor& xyz) {
    return {xyz.flatten(0, 1), at::arange(xyz.size(0) + 1) * xyz.size(1)};
  }

  static Scenes in(const Batch& batch, const std::string& name) {
    return {batch.packed(name), batch.offsets(name)};
  }

  int64_t count() const { return offsets.size(0) - 1; }
  int64_t start(int64_t scene) const { return elements<int64_t>(offsets)[scene]; }
  Tensor of(int64_t scene) const { return of(scene, xyz); }

  /// Returns one scene's rows of `values` [N, ...], which are packed like the points.
  Tensor of(int64_t scene, const Tensor& values) const {
    return values.slice(0, start(scene), start(scene + 1));
  }
};

/// Batched kNN: runs `nearest_neighbours` within each scene, and returns rows of `points.xyz`.
/// Where a scene has fewer than k points, the remaining rows are -1, at an infinite distance.
Neighbours nearest_in_scenes(const Scenes& queries, const Scenes& points, int64_t k);

/// Neighbour lists of varying length (CSR): that of query i is rows[offsets[i] : offsets[i + 1]].
struct NeighbourLists {
  Tensor rows;     ///< int64
  Tensor offsets;  ///< int64 [Q + 1]
};

/// Radius search: returns, for each query, the rows of all points of its scene that are nearer than
/// `radius`, in ascending order.
NeighbourLists within_radius(const Scenes& queries, const Scenes& points, double radius);

/// PointNet++'s ball query: returns the first `count` rows of `within_radius` for each query, as
/// int64 [Q, count]. Shorter lists are padded with their first row. A query with no neighbour gets
/// its scene's first point.
Tensor ball_query(const Scenes& queries, const Scenes& points, double radius, int64_t count);

/// Inverse-distance interpolation of features from source points to query points, as in
/// PointNet++'s feature propagation (three_nn and three_interpolate).
struct Interpolation {
  Tensor rows;     ///< int64 [Q, k]
  Tensor weights;  ///< float32 [Q, k], each row summing to 1

  /// Weights each query's 3 nearest sources, or all if there are fewer, by inverse squared
  /// distance.
  static Interpolation between(const Tensor& sources, const Tensor& queries);
  /// Does the same within each scene.
  static Interpolation between(const Scenes& sources, const Scenes& queries);

  /// Interpolates `features` [sources, C] to the queries: [Q, C].
  Tensor apply(const Tensor& features) const;
};

}  // namespace pointveil::ops
