#!/usr/bin/env bash
# Makes .env match environment.yml. Does nothing when it already does.
set -euo pipefail
cd "$(dirname "$0")/.."

installed=.env/environment.yml
cmp -s environment.yml "$installed" && exit 0

tool=$(type -P micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" || true)
tool=${tool%%$'\n'*}
if [[ -z $tool ]]; then
  echo "pointveil needs micromamba, mamba or conda on PATH to install its tool chain: install one and try again." >&2
  exit 1
fi

echo "Installing the tool chain into .env (about 4 GB) with ${tool##*/}" >&2
rm -rf .env
case ${tool##*/} in
  conda) "$tool" env create --quiet --prefix "$PWD/.env" --file environment.yml ;;
  *) "$tool" env create --quiet --yes --prefix "$PWD/.env" --file environment.yml ;;
esac
cp environment.yml "$installed"
