// The input features of a scene's points. `attributes` is as in channels.h, and a missing value
// gives features of 0.
#pragma once

#include "pointveil/transforms/channels.h"

namespace pointveil::transforms {

inline constexpr int64_t kPaperFeatures = 6;
inline constexpr int64_t kLidarFeatures = 5;
inline constexpr int64_t kLocalFeatures = 20;

/// Returns float32 [N, 6]: the colour, and then the coordinates `metres` [N, 3].
Tensor paper_features(const Tensor& metres, const Tensor& attributes);

/// Returns float32 [N, 20] for `xyz` [N, 3] in voxels. The columns are:
///
/// - 0-3: colour and its presence flag. 4-5: intensity and its flag.
/// - 6-8: one over the pulse's number of returns, whether this is the last return, and their flag.
/// - 9-11: the position within the voxel, from -1 to 1.
/// - 12-19: relative heights h, as sign(h) log(1 + 4 |h|) / 2, within the surrounding 3 x 3 BEV
///   cells. For cells of 1, 2 and 8 voxels there are two: above the lowest point, and above the
///   median of the cells' lowest points. Then come the height above the lowest point for cells of
///   32, and the depth below the highest for cells of 1.
///
/// Points marked in `is_noise` (bool [N], optional) do not count as a cell's lowest or highest.
Tensor local_features(const Tensor& xyz, const Tensor& attributes, const Tensor& is_noise = {});

}  // namespace pointveil::transforms
