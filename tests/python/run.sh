#!/usr/bin/env bash
# run.sh BUILD_FOLDER PYTHON RUNTIME MODULE COMMAND...
# Runs a command on a runtime, with the built package and the tests' own on Python's path. Skips if
# PYTHON cannot find MODULE; only the GPU's frameworks may be missing in CI.
set -euo pipefail
top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=tests/runtimes/folders.sh
source "$top/tests/runtimes/folders.sh"
# shellcheck source=tests/python/packages.sh
source "$top/tests/python/packages.sh"

build=$1 python=$2 runtime=$3 module=$4
shift 4
export PYTHONPATH=$build/python:$python_packages${PYTHONPATH:+:$PYTHONPATH}
export PYTHONPYCACHEPREFIX=${PYTHONPYCACHEPREFIX-$build/python/bytecode} OPENBLAS_NUM_THREADS=1
# With a GPU's frameworks the machine has bytecode of its own, which is slow to make again.
[[ $runtime != nvidia-* ]] || unset PYTHONPYCACHEPREFIX

finds='import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))'
if ! "$python" -c "$finds" numpy pytest "$module"; then
    [[ $runtime != nvidia-* ]] || unset ZCBUF_REQUIRE_RUNTIMES
    exec "$top/tests/runtimes/missing.sh" "python.$runtime" \
        "Python lacks numpy, pytest or $module (see tests/python/install.sh)"
fi
exec "$top/tests/runtimes/with-runtime.sh" --build "$build" "$runtime" "$@"
