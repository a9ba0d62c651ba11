#pragma once

#include <vector>

#include "pointveil/core/tensor.h"

namespace pointveil {

/// Over-segments a scene into superpoints: smooth patches of one colour. It is the graph-based
/// method of Felzenszwalb and Huttenlocher (2004), on the kNN graph of a coarser voxel grid.
class SuperpointGraph {
 public:
  /// `xyz` [N, 3] is in voxels and not negative. `colour` [N, 3] may be NaN.
  SuperpointGraph(const Tensor& xyz, const Tensor& colour);

  /// Returns each point's superpoint, int64 [N], as a number below N. A larger `scale` gives larger
  /// superpoints. `colour_weight` weighs a change of colour against a bend of the surface.
  Tensor partition(float scale, float colour_weight) const;

 private:
  struct Edge {
    int32_t from, to;
    float bend, colour_change;
  };

  Tensor node_of_point_;
  int64_t nodes_ = 0;
  std::vector<Edge> edges_;
};

inline constexpr int64_t kSuperpointDescriptors = 9;

/// Describes the superpoint of each of the points `rows` (int64 [Q]) of `xyz`: [Q, 9]. Each length
/// d is given as asinh(d / 2). The columns are:
///
/// - 0: the square root of its number of points.
/// - 1-3: its standard deviations along its longer and shorter horizontal axes, and along z.
/// - 4-5: how far it reaches below the point, and above it.
/// - 6-8: the offset from the point to its centroid.
Tensor describe_superpoints(const Tensor& xyz, const Tensor& superpoints, const Tensor& rows);

}  // namespace pointveil
