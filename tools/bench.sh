#!/usr/bin/env bash
# Runs the benchmarks of speed. Those on scans need a folder of airborne LAZ files with train/ and
# test/. It is BENCH_DATA, or else data/aerial-sites in POINTVEIL_TEST_DATA.
set -euo pipefail
data=${BENCH_DATA:-${POINTVEIL_TEST_DATA:+$POINTVEIL_TEST_DATA/data/aerial-sites}}
data=${data:+$(realpath -- "$data")}
cd "$(dirname "$0")/.."
python=.env/bin/python

echo "Checking that the PyTorch references give our losses and gradients" >&2
$python -m pytest -q tests/program/test_pytorch_reference.py >&2
$python bench/shapes.py
$python bench/geometry.py
$python bench/ranks.py

if [[ -z $data ]]; then
  echo "Skipping the benchmarks of scenes: give DATA=FOLDER, with train/*.laz and test/*.laz." >&2
  exit
fi
$python bench/scenes.py "$data/train"
model=$(mktemp -d)
trap 'rm -rf "$model"' EXIT
# The speed of labelling does not depend on the weights, so a short training is enough.
build/pointveil finetune "$data" --task segment --classes 2,3,4,5,6 --steps 50 --out "$model" >&2
$python bench/labelling.py "$model" "$data" --only forest
