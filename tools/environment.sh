#!/usr/bin/env bash
# Usage: environment.sh [FILE PREFIX]
# Installs the conda environment FILE (environment.yml) into the folder PREFIX (.env), unless that
# folder is already up to date.
set -euo pipefail
cd "$(dirname "$0")/.."

file=${1:-environment.yml}
prefix=${2:-.env}
installed=$prefix/environment.yml
cmp -s "$file" "$installed" && exit 0

tool=$(type -P micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" || true)
tool=${tool%%$'\n'*}
if [[ -z $tool ]]; then
  echo "pointveil needs micromamba, mamba or conda on PATH to install its tool chain: install one and try again." >&2
  exit 1
fi

echo "Installing $file into $prefix (several GB) with ${tool##*/}" >&2
rm -rf "$prefix"
case ${tool##*/} in
  conda) "$tool" env create --quiet --prefix "$PWD/$prefix" --file "$file" ;;
  *) "$tool" env create --quiet --yes --prefix "$PWD/$prefix" --file "$file" ;;
esac
cp "$file" "$installed"
