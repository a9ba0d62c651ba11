# Short names for the CMake presets and the scripts in tools/. Each target does its own set-up.
ifeq ($(CUDA),1)
PRESET := cuda
BIN := .env-cuda/bin
ENVIRONMENT := environment-cuda.yml .env-cuda
# So that it installs on a machine without a driver too, such as a cluster's login node.
export CONDA_OVERRIDE_CUDA ?= 12.9
else
PRESET ?= default
BIN := .env/bin
endif

.PHONY: all library test demo demo-rooms bench docs fuzz lint cuda-kernels format configure environment

all: configure
	$(BIN)/cmake --build --preset $(PRESET) --target pointveil

library: configure
	$(BIN)/cmake --build --preset $(PRESET) --target pointveil pointveil_library

test: configure
	$(BIN)/cmake --build --preset $(PRESET)
	$(BIN)/ctest --preset $(PRESET)

# DATA reaches the script through the environment, as typed, so that any folder name is safe.
unexport DATA
demo: export DEMO_DATA := $(value DATA)
demo: all
	@tools/demo.sh

demo-rooms: all
	@tools/demo_rooms.sh

bench: export BENCH_DATA := $(value DATA)
bench: configure
	$(BIN)/cmake --build --preset default --target pointveil pointveil_bench pointveil_dump_step
	@tools/bench.sh

# Regenerates the reference of all settings from their declarations.
docs: configure
	$(BIN)/cmake --build --preset default --target pointveil_settings_reference
	build/pointveil_settings_reference >docs/settings.md

fuzz: environment
	$(BIN)/cmake --preset fuzz --log-level=ERROR -Wno-author >/dev/null
	$(BIN)/cmake --build --preset fuzz
	tools/fuzz.sh

lint: configure
	$(BIN)/cmake --build --preset default --target pointveil_precompiled
	tools/lint.sh

# Compiles the CUDA kernels, which needs neither a GPU nor a CUDA LibTorch.
cuda-kernels:
	tools/cuda_kernels.sh

format: environment
	tools/lint.sh --format

configure: environment
	@$(BIN)/cmake --preset $(PRESET) --log-level=ERROR -Wno-author >/dev/null

environment:
	@tools/environment.sh $(ENVIRONMENT)
