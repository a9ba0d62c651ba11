#!/usr/bin/env bash
# Pre-trains briefly on the shapes in $DEMO_DATA, or on synthetic ones, and probes the result.
set -euo pipefail
cd "$(dirname "$0")/.."

data=${DEMO_DATA:-demo:shapes}
data=${data/#\~\//$HOME/}
run=runs/demo

build/pointveil pretrain --recipe umae-small --steps 1200 --out "$run" --overwrite -- "$data"
echo
if [[ -z ${DEMO_DATA:-} ]]; then
  build/pointveil probe "$run" "$data"
else # the user's shapes need not have classes
  build/pointveil probe -- "$run" "$data" || echo "The encoder is trained, but not probed."
fi
echo
echo "Open $run/report.html"
