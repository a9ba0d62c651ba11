# The compiler alone, for cuda_kernels.sh.
name: nvcc
channels: [conda-forge, nodefaults]
dependencies: [cuda-nvcc, cuda-version=13, cxx-compiler]
