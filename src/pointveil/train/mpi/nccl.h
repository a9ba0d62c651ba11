#pragma once

#include "pointveil/core/collective.h"

namespace pointveil {

/// Sums a CUDA tensor over all ranks in place, with an NCCL all-reduce. The first call creates the
/// NCCL communicator, whose ID it broadcasts through `ranks`.
void sum_by_nccl(const Tensor& values, Collective& ranks);

}  // namespace pointveil
