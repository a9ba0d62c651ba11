# rattler-build build --recipe packaging/conda --channel conda-forge
package:
  name: pointveil
  version: 0.1.0

source:
  path: ../..

build:
  script:
    - >-
      cmake -G Ninja -B build-conda -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_COMPILER=clang++
      -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib
      -DPython_EXECUTABLE="$PYTHON" -DPOINTVEIL_PYTHON_DIRECTORY="$SP_DIR" -DPOINTVEIL_TESTS=OFF
    - cmake --build build-conda --parallel "$CPU_COUNT"
    - cmake --install build-conda

requirements:
  build:
    - clangxx 22.*
    - cxx-compiler
    - cmake >=3.28
    - ninja
  host:
    - python 3.13.*
    - pybind11
    - libtorch 2.14.* cpu*
    - llvm-openmp
    - libstdcxx
    - libhwy
    - onednn
    - openmpi
    - libsvm
    - laz-perf
    - laszip
    - libpdal-e57
    - highfive
    - hdf5
    - liblzf
    - libzip
    - libutf8proc
    - zlib
    - proj
    - sqlite >=3.45
    - yaml-cpp
    - nlohmann_json
    - cli11
    - fmt
  run:
    - python
    - numpy
    - libtorch 2.14.* cpu*
    - ${{ pin_compatible("libstdcxx") }}
    - ${{ pin_compatible("libpdal-e57", upper_bound="x.x") }}
    - ${{ pin_compatible("libsvm") }}
    - ${{ pin_compatible("laz-perf") }}
    - ${{ pin_compatible("laszip") }}
    - ${{ pin_compatible("liblzf") }}
    - sqlite >=3.45 # older builds overwrite the library that proj needs
    - nlohmann_json # the library's headers include it
  run_constraints:
    - pytorch 2.14.* # for pointveil.ops

tests:
  - script:
      - pointveil finetune demo:rooms --task segment --steps 2 --out seg
      - python -c "import numpy; numpy.savetxt('a.xyz', 5 * numpy.random.rand(999, 3))"
      - pointveil predict seg a.xyz --unit m --out a.laz
      - pointveil info a.laz
      - test -f "$PREFIX/libexec/pointveil/mpi.so"
      - pointveil models
      - python -c "import pointveil; print(pointveil.info('a.laz'))"
      - python -c "import numpy, pointveil; print(pointveil.load('seg').predict(numpy.random.rand(999, 3)).codes[:9])"

about:
  summary: Pre-trains on unlabelled point clouds, so that few labels go far
  license: MIT
  license_file: LICENSE
