#!/usr/bin/env bash
# Runs the formatters, linters and type checker. With --format, reformats the files instead.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/.env/bin:$PATH

cpp_files() {
  find apps bench examples python src tests tools -regextype egrep -regex '.*\.(cpp|h|cu|cuh)' -print0
}

if [[ ${1:-} == --format ]]; then
  cpp_files | xargs -0 clang-format -i
  exec ruff format
fi

cpp_files | xargs -0 clang-format --dry-run --Werror
ruff format --check
ruff check
mypy
(cd src/pointveil/report/page && sed -n 's/^{{\(.*\.js\)}}$/\1/p' report.html | xargs cat) |
  CONDA_PREFIX=$PWD/.env eslint --stdin --stdin-filename report.js
# clang-tidy checks the unity batches, as LibTorch's headers cost seconds in every translation unit.
python -c 'import json; print(*(unit["file"] for unit in json.load(open("build/compile_commands.json"))
  if "precompiled" not in unit["file"]), sep="\0", end="")' |
  xargs -0 -n 1 -P "$(nproc)" clang-tidy -p build --quiet --config-file .clang-tidy
