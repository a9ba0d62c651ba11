#pragma once

#include <string_view>

#include "pointveil/core/random.h"
#include "pointveil/encoders/patches.h"

namespace pointveil {

/// Masks exactly floor(ratio * m) of the m patches. The `kind` "random" draws them uniformly, and
/// "block" takes those nearest to a random patch. To try another mask, change this function alone.
MaskedPatches mask_patches(const Patches& patches, std::string_view kind, double ratio,
                           Random& random);

}  // namespace pointveil
