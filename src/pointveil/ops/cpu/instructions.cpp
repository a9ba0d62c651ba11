#include "pointveil/ops/instructions.h"

#include <hwy/targets.h>

#include <cstdlib>
#include <string_view>

namespace pointveil::ops {

void apply_cpu_capability_limit() {
  const char* value = std::getenv("ATEN_CPU_CAPABILITY");
  const std::string_view limit = value == nullptr ? "" : value;
  // In Highway, better targets have lower bits.
  if (limit == "avx2") hwy::DisableTargets(HWY_AVX2 - 1);
  if (limit == "default") hwy::DisableTargets(HWY_SSE2 - 1);
}

}  // namespace pointveil::ops
