#pragma once

#include "pointveil/core/batch.h"

namespace pointveil::ops {

struct Neighbours {
  Tensor rows;               ///< int64 [Q, k]
  Tensor squared_distances;  ///< float32 [Q, k]
};

/// The k points of `xyz` (float32 [N, 3]) nearest to each of `queries` (float32 [Q, 3]).
///
/// Nearest first; ties go to the lowest row. With k > N, the N neighbours repeat in order.
/// No gradient flows through. The CPU kernel searches the whole cloud, or for many queries a tree.
Neighbours nearest_neighbours(const Tensor& queries, const Tensor& xyz, int64_t k);

/// The clouds of a batch, packed one after the other.
struct Scenes {
  Tensor xyz;      ///< float32 [N, 3]
  Tensor offsets;  ///< int64 [scenes + 1], as in `Batch::offsets`

  static Scenes one(const Tensor& xyz) { return {xyz, at::tensor({int64_t{0}, xyz.size(0)})}; }

  /// From [scenes, N, 3].
  static Scenes stacked(const Tensor& xyz) {
    return {xyz.flatten(0, 1), at::arange(xyz.size(0) + 1) * xyz.size(1)};
  }

  static Scenes in(const Batch& batch, const std::string& name) {
    return {batch.packed(name), batch.offsets(name)};
  }

  int64_t count() const { return offsets.size(0) - 1; }
  int64_t start(int64_t scene) const { return elements<int64_t>(offsets)[scene]; }
  Tensor of(int64_t scene) const { return of(scene, xyz); }

  /// A scene's rows of `values` [N, ...], which are packed as the points are.
  Tensor of(int64_t scene, const Tensor& values) const {
    return values.slice(0, start(scene), start(scene + 1));
  }
};

/// `nearest_neighbours` within each scene, as rows of all `points`. Where a scene has fewer than k,
/// the rest are -1, at an infinite distance.
Neighbours nearest_in_scenes(const Scenes& queries, const Scenes& points, int64_t k);

/// A list of rows for each query: that of query i runs from offsets[i] to offsets[i + 1].
struct Lists {
  Tensor rows;     ///< int64
  Tensor offsets;  ///< int64 [Q + 1]
};

/// For each query, all the points of its scene that are nearer than `radius`, in rising order.
Lists within_radius(const Scenes& queries, const Scenes& points, double radius);

/// For each query, the first `count` points of `within_radius`: int64 [Q, count]. The first
/// repeats where there are fewer. A query with none gets its scene's first point.
Tensor ball_query(const Scenes& queries, const Scenes& points, double radius, int64_t count);

/// How to carry features from one set of positions to another.
struct Interpolation {
  Tensor rows;     ///< int64 [Q, k]
  Tensor weights;  ///< float32 [Q, k], each row summing to 1

  /// Weighs each query's 3 nearest sources, or all if there are fewer, by inverse squared distance.
  static Interpolation between(const Tensor& sources, const Tensor& queries);
  /// The same within each scene.
  static Interpolation between(const Scenes& sources, const Scenes& queries);

  /// [sources, C] to [Q, C].
  Tensor apply(const Tensor& features) const;
};

}  // namespace pointveil::ops
