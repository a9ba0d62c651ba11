#pragma once

#include "pointveil/core/collective.h"

namespace pointveil {

/// `Collective::sum` from GPU to GPU. The first call sets NCCL up, by way of `ranks` on the CPU.
void sum_by_nccl(const Tensor& values, Collective& ranks);

}  // namespace pointveil
