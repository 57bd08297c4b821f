#!/usr/bin/env bash
# check_types.sh FIXTURE BUILD: checks a page's Python against the package's types.
# shellcheck source=tests/docs/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
# shellcheck source=tests/runtimes/folders.sh
source tests/runtimes/folders.sh
# shellcheck source=tests/python/packages.sh
source tests/python/packages.sh

if [[ ! -d $python_packages ]]; then
    tests/runtimes/missing.sh docs.code.python "there is no mypy (see tests/python/install.sh)"
fi
fill_fixture "$1" >"$scratch/sample.py"
# The cache is the lint's, so NumPy's types are read once for both.
PYTHONPATH=$python_packages python3 -m mypy --cache-dir "$2/mypy" "$scratch/sample.py"
