#pragma once

// What the references, the CPU kernels and the GPU kernels have in common. It needs no library.

#ifdef __CUDACC__
#define POINTVEIL_ANYWHERE __host__ __device__
#else
#define POINTVEIL_ANYWHERE
#endif

/// Of floats, vectors or tensors. With one order of adding, all back ends break ties alike. It is
/// a macro because a function could not take the vectors of every instruction set.
#define POINTVEIL_SQUARED_LENGTH(x, y, z) ((x) * (x) + (y) * (y) + (z) * (z))
