#pragma once

#include "pointveil/core/point_cloud.h"

namespace pointveil::transforms {

/// Ground-truth sampling: adds `objects` to `scene`, and removes the scene's points inside their
/// boxes. Each object is a cloud with one box, and with the scene's origin and fields. An object is
/// skipped if its box overlaps a box of the scene, or another object's, in bird's-eye view (BEV).
///
/// With `onto_ground`, each object is moved vertically onto the scene's ground around it, and is
/// skipped if the scene has too few points there.
PointCloud paste(PointCloud scene, std::vector<PointCloud> objects, bool onto_ground);

}  // namespace pointveil::transforms
