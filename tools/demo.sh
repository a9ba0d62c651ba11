#!/usr/bin/env bash
# Pre-trains briefly on the shapes in $DEMO_DATA, or on generated ones, and probes the result.
set -euo pipefail
cd "$(dirname "$0")/.."

data=${DEMO_DATA:-demo:shapes}
data=${data/#\~\//$HOME/}
run=runs/demo

build/pointveil pretrain --recipe umae-small --steps 1200 --out "$run" --overwrite -- "$data"
echo
if [[ $(build/pointveil info --json -- "$data") == *'"classes":[]'* ]]; then
  echo "These shapes have no classes, so there is nothing to probe. Put each class in a folder."
else
  build/pointveil probe -- "$run" "$data"
fi
echo
echo "Open $run/report.html"
