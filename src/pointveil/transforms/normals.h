#pragma once

#include <span>

#include "pointveil/core/point_cloud.h"
#include "pointveil/transforms/channels.h"

namespace pointveil::transforms {

/// Returns unit normals, float32 [N, 3], by PCA of each point's 16 nearest neighbours (kNN), itself
/// included. Their signs are arbitrary. They are NaN where the neighbours span no plane.
Tensor estimate_normals(const Tensor& xyz);

/// Makes the normals in the cloud's "attributes" follow a change of its coordinates. Row i of
/// `jacobian` is what a step along axis i becomes: [3, 3] for `xyz.mm(jacobian)`, or [3, N, 3] for
/// a change that differs from point to point. It does nothing if no channel holds normals.
void transform_normals(PointCloud& cloud, std::span<const Channel> channels,
                       const Tensor& jacobian);

}  // namespace pointveil::transforms
