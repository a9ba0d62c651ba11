#pragma once

namespace pointveil::ops {

/// Has the CPU kernels heed ATEN_CPU_CAPABILITY, as LibTorch's do: "avx2" leaves AVX-512 unused,
/// and "default" AVX2 too. oneDNN has its own ONEDNN_MAX_CPU_ISA.
void heed_instruction_limit();

}  // namespace pointveil::ops
