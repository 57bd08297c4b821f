#!/usr/bin/env bash
# Installs two PoCL releases that have what Debian's lacks. Failing here only means skipped tests.
#  - 6.0 with its remote driver, the one real CPU runtime whose buffers are copies. 7.1's hangs.
#  - 7.1, which has system SVM and Intel's USM.
set -euo pipefail
# shellcheck source=tests/runtimes/folders.sh
source "$(dirname "${BASH_SOURCE[0]}")/folders.sh"

# install_for RUNTIME PREFIX STAMP PACKAGE...
install_for() {
    local runtime=$1 prefix=$2 stamp=$3 client
    shift 3
    [[ ! -e $stamp ]] || return 0
    for client in micromamba mamba conda; do
        command -v "$client" >/dev/null || continue
        echo "Installing $* from conda-forge into $prefix"
        # Without its stamp, a folder is what an interrupted run left.
        rm -rf "$prefix"
        if "$client" create --yes --quiet --prefix "$prefix" \
            --override-channels --channel conda-forge "$@"; then
            touch "$stamp"
        else
            echo "$client could not install them, so the $runtime tests cannot run." >&2
        fi
        return 0
    done
    echo "No micromamba, mamba or conda is on PATH, so the $runtime tests cannot run."
}

install_for pocl-remote "$pocl_remote_prefix" "$pocl_remote_stamp" pocl-cpu=6.0 pocl-remote=6.0
install_for pocl-usm "$pocl_usm_prefix" "$pocl_usm_stamp" pocl-cpu=7.1
