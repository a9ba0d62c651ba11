#pragma once

// Include before Highway. On x86-64 each kernel is then compiled for SSE2, AVX2 and AVX-512, and
// one is picked at run time. The other x86 targets add nothing that these kernels use, and SVE's
// vectors cannot be held in arrays.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE)
