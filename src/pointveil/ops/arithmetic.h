#pragma once

// Definitions shared by the reference implementations and the CPU and GPU kernels. This header
// includes nothing, so that nvcc can compile it without LibTorch.

#ifdef __CUDACC__
#define POINTVEIL_ANYWHERE __host__ __device__
#else
#define POINTVEIL_ANYWHERE
#endif

/// The squared length, for floats, SIMD vectors or tensors. All back ends add in this order, so
/// they break ties alike. It is a macro because a function could not take the vectors of every
/// instruction set.
#define POINTVEIL_SQUARED_LENGTH(x, y, z) ((x) * (x) + (y) * (y) + (z) * (z))
