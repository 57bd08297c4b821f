#!/usr/bin/env bash
# Puts NumPy, PyOpenCL, pytest and mypy into the tests' cache. They need Python 3.11 or later.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# shellcheck source=tests/runtimes/folders.sh
source tests/runtimes/folders.sh
# shellcheck source=tests/python/packages.sh
source tests/python/packages.sh

[[ ! -d $python_packages ]] || exit 0
mkdir -p "$tests_cache"
unfinished=$(mktemp -d "$python_packages.XXXXXX")
trap 'rm -rf "$unfinished"' EXIT
python3 -m pip install --quiet --no-compile --only-binary :all: --target "$unfinished" \
    "${python_pins[@]}"
mv -T "$unfinished" "$python_packages"
