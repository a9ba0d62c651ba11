#include "pointveil/nn/precision.h"

#include "pointveil/nn/cpu/gemm.h"

namespace pointveil::nn {

Precision fastest_precision() {
  if constexpr (kHasCpuKernels) {
    if (cpu::has_native_bf16()) return Precision::kBf16;
  }
  return Precision::kFp32;
}

}  // namespace pointveil::nn
