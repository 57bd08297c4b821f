#!/usr/bin/env bash
# Installs two PoCL releases that have what Debian's lacks. Failing here only means skipped tests.
#  - 6.0 with its remote driver, the one real CPU runtime whose buffers are copies. 7.1's hangs.
#  - 7.1, which has system SVM and Intel's USM.
set -euo pipefail
runtimes_dir=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=tests/runtimes/folders.sh
source "$runtimes_dir/folders.sh"
# shellcheck source=tests/runtimes/conda.sh
source "$runtimes_dir/conda.sh"

conda_install "$pocl_remote_prefix" "$pocl_remote_stamp" pocl-cpu=6.0 pocl-remote=6.0 ||
    echo "So the pocl-remote tests cannot run." >&2
conda_install "$pocl_usm_prefix" "$pocl_usm_stamp" pocl-cpu=7.1 ||
    echo "So the pocl-usm tests cannot run." >&2
