#!/usr/bin/env bash
# Runs the formatters, linters and type checker. With --format, rewrites the files' layout instead.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PWD/.env/bin:$PATH

cpp_files() { find apps bench src tests -type f \( -name '*.cpp' -o -name '*.h' \) -print0; }

if [[ ${1:-} == --format ]]; then
  cpp_files | xargs -0 clang-format -i
  exec ruff format
fi

cpp_files | xargs -0 clang-format --dry-run --Werror
ruff format --check
ruff check
mypy
cpp_files | grep -z '\.cpp$' | xargs -0 -n 1 -P "$(nproc)" clang-tidy -p build --quiet
