#!/usr/bin/env bash
# Usage: fuzz.sh [PARSER...]
# Fuzzes the named parsers, or all of them, each for SECONDS_EACH seconds (300 by default). An input
# that makes a parser fail is saved in build-fuzz/, under a name that begins with the parser's.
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
