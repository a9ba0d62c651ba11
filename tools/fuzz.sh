#!/usr/bin/env bash
# Fuzzes the named parsers, or all, for SECONDS_EACH (300) each. An input that fails is left in
# build-fuzz/, with the parser's name.
set -euo pipefail
cd "$(dirname "$0")/../build-fuzz"

../.env/bin/python ../tests/fuzz/seeds.py corpus
status=0
for parser in ${*:-$(ls corpus)}; do
  POINTVEIL_PARSER=$parser OMP_NUM_THREADS=1 ./pointveil_fuzz "corpus/$parser" \
    -max_total_time="${SECONDS_EACH:-300}" -max_len=4096 -timeout=10 -malloc_limit_mb=512 \
    -artifact_prefix="$parser-" >"$parser.log" 2>&1 || status=1
  echo "$parser: $(tail -n 1 "$parser.log")"
done
exit $status
