#pragma once

#include <string_view>

#include "pointveil/core/random.h"
#include "pointveil/encoders/patches.h"

namespace pointveil {

/// Hides exactly floor(ratio * m) of the m patches: "random" ones, or the "block" of those nearest
/// to a random one. To try another mask, change this function alone.
MaskedPatches mask_patches(const Patches& patches, std::string_view kind, double ratio,
                           Random& random);

}  // namespace pointveil
