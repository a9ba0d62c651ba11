#!/usr/bin/env bash
# Trains builtin:airborne, as docs/airborne.md describes. Repeat the command to resume it.
#
#   tools/airborne/train.sh DATA WORK [SITE...]
#
# DATA holds surveys/train, aerial and aerial-sites. WORK gets the tiles and the runs, and the model
# is WORK/model/model.safetensors. The labels of each SITE are left out, to validate on.
# With PRETRAIN=no, the self-supervised stage is skipped. STEPS shortens the supervised one.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
data=${1:?give the folder of the data} work=${2:?give a folder to work in}
shift 2

if [[ ! -d $work/tiles ]]; then
  rm -rf -- "$work/tiles.unfinished"
  "$root/.env/bin/python" "$root/tools/airborne/make_tiles.py" "$data" "$work/tiles.unfinished" \
    --leave-out "$@"
  mv -- "$work/tiles.unfinished" "$work/tiles"
fi

options=(--task segment --recipe airborne --classes 1,2,3,4,5,6,7 --no-hold-out)
[[ -z ${STEPS:-} ]] || options+=(--steps "$STEPS")
if [[ ${PRETRAIN:-yes} != no ]]; then
  "$root/build/pointveil" pretrain --recipe airborne-pretrain --out "$work/encoder" \
    -- "$data/surveys/train"
  options+=(--from "$work/encoder")
fi
"$root/build/pointveil" finetune "${options[@]}" --out "$work/model" -- "$work/tiles"
