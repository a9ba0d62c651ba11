#pragma once

#include <vector>

#include "pointveil/core/picture.h"
#include "pointveil/encoders/patch_encoder.h"

namespace pointveil {

/// Draws the visible tokens at each scale of a hierarchical encoder, and nothing for any other. One
/// row shows Point-UMAE's top-down masking. The other shows Point-M2AE's bottom-up masking, which
/// masks the coarsest scale at the same ratio and reveals all that its visible tokens are made of.
std::vector<Picture> scale_pictures(const PatchEncoder& encoder, const MaskedPatches& patches,
                                    double mask_ratio, Random& random);

}  // namespace pointveil
