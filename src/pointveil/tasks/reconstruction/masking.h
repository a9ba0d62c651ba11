#pragma once

#include "pointveil/core/random.h"
#include "pointveil/encoders/patches.h"

namespace pointveil {

struct MaskedPatches {
  Patches visible;
  Patches hidden;
};

/// Hides exactly floor(ratio * m) of the m patches, drawn uniformly.
MaskedPatches mask_patches(const Patches& patches, double ratio, Random& random);

}  // namespace pointveil
