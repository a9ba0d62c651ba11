#!/usr/bin/env bash
# A demonstration on synthetic rooms: pre-trains, shows the masks and predictions, runs a linear
# probe, and compares fine-tuning with training from scratch.
set -euo pipefail
cd "$(dirname "$0")/.."

out=runs/rooms
run() {
  printf '\n$ pointveil %s\n' "$*"
  build/pointveil "$@"
}

run pretrain demo:rooms --steps 500 --out $out/pre
run reconstruct $out/pre demo:rooms --out $out/masks.html --overwrite
run probe $out/pre demo:rooms
run compare demo:rooms --task segment --from $out/pre --labels 20/scene --steps 150 --out $out/compare
printf '\nOpen %s/masks.html and %s/compare/report.html\n' $out $out
