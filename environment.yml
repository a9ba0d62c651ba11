name: pointveil
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Tool chain
  - clangxx=22
  - clang-tools=22
  - compiler-rt=22
  - cxx-compiler
  - cmake>=3.28
  - ninja
  - ccache
  - mold
  # Libraries
  - libtorch=2.14=cpu*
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
  # Tests, the PyTorch yardstick and linters
  - gtest
  - python=3.13
  - pytorch-cpu=2.14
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
  - ruff
  - mypy
  - eslint
