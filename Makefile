# Short names for the CMake presets and the scripts in tools/. Each target does its own set-up.
PRESET ?= default
BIN := .env/bin

.PHONY: all test demo demo-rooms bench fuzz lint format configure environment

all: configure
	$(BIN)/cmake --build --preset $(PRESET) --target pointveil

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

fuzz: environment
	$(BIN)/cmake --preset fuzz --log-level=ERROR -Wno-dev >/dev/null
	$(BIN)/cmake --build --preset fuzz
	tools/fuzz.sh

lint: configure
	$(BIN)/cmake --build --preset default --target pointveil_precompiled
	tools/lint.sh

format: environment
	tools/lint.sh --format

configure: environment
	@$(BIN)/cmake --preset $(PRESET) --log-level=ERROR -Wno-dev >/dev/null

environment:
	@tools/environment.sh
