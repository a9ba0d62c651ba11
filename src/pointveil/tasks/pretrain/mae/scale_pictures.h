#pragma once

#include <vector>

#include "pointveil/core/picture.h"
#include "pointveil/encoders/point_umae.h"

namespace pointveil {

/// The centres that are visible at each scale: a row for the top-down masking that Point-UMAE does,
/// and one for Point-M2AE's bottom-up masking, which hides the same share of the coarsest scale and
/// shows whatever a visible token is made of.
std::vector<Picture> scale_pictures(const PointUmaeOptions& options, const MaskedPatches& patches,
                                    double mask_ratio, Random& random);

}  // namespace pointveil
