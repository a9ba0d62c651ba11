#pragma once

#include "pointveil/core/point_cloud.h"

namespace pointveil::transforms {

/// Adds `objects` to `scene`, in the place of the points within them. Each is a cloud with one box,
/// the scene's origin and its fields. One is left out if its plan meets that of a box of the scene,
/// or of another object.
///
/// With `onto_ground`, each is lowered or raised onto the scene's points around it, and is left out
/// where there are none.
PointCloud paste(PointCloud scene, std::vector<PointCloud> objects, bool onto_ground);

}  // namespace pointveil::transforms
