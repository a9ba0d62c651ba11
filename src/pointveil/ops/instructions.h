#pragma once

namespace pointveil::ops {

/// Makes the CPU kernels obey ATEN_CPU_CAPABILITY, as LibTorch's do: "avx2" turns AVX-512 off, and
/// "default" turns AVX2 off too. oneDNN reads ONEDNN_MAX_CPU_ISA instead.
void apply_cpu_capability_limit();

}  // namespace pointveil::ops
