# environment.yml with the newest LibTorch that conda-forge has for CUDA, and without the linters.
name: pointveil-cuda
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Tool chain
  - clangxx=22
  - cxx-compiler
  - cmake>=3.28
  - ninja
  - ccache
  - mold
  - cuda-nvcc
  # Libraries
  - libtorch=2.10=cuda*
  - cuda-version=12.9
  - cuda-cudart-dev
  - cuda-nvrtc-dev
  - cuda-nvtx-dev
  - libcublas-dev
  - nccl
  - libhwy
  - onednn
  - openmpi
  - libsvm
  - laz-perf
  - laszip # for LAZ with waveforms
  - libpdal-e57 # for its libE57Format; it brings pdal, a yardstick
  - highfive
  - liblzf
  - libzip
  - libutf8proc
  - zlib
  - proj
  - sqlite>=3.45 # for proj; older builds overwrite the library that Python needs
  - yaml-cpp
  - nlohmann_json
  - cli11
  - fmt
  # The Python package
  - pybind11
  - scikit-build-core
  - pip
  # Tests, and the PyTorch yardstick
  - gtest
  - python=3.13
  - pytorch=2.10=cuda*
  - numpy
  - safetensors
  - laspy
  - lazrs-python
  - h5py
  - plyfile
  - trimesh
  - scikit-learn
  - scipy
  - shapely
  - pytest
  - pytest-xdist
