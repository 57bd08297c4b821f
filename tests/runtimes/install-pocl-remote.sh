#!/usr/bin/env bash
# Installs PoCL 6.0 with its remote driver, the one real CPU runtime whose buffers are copies.
# Debian's PoCL lacks that driver, and the one in 7.1 hangs. Failing here only means skipped tests.
set -euo pipefail
# shellcheck source=tests/runtimes/folders.sh
source "$(dirname "${BASH_SOURCE[0]}")/folders.sh"

[[ ! -e $pocl_remote_stamp ]] || exit 0
for client in micromamba mamba conda; do
    command -v "$client" >/dev/null || continue
    echo "Installing pocl-cpu and pocl-remote 6.0 from conda-forge into $pocl_remote_prefix"
    # Without its stamp, a folder is what an interrupted run left.
    rm -rf "$pocl_remote_prefix"
    if "$client" create --yes --quiet --prefix "$pocl_remote_prefix" \
        --override-channels --channel conda-forge pocl-cpu=6.0 pocl-remote=6.0; then
        touch "$pocl_remote_stamp"
    else
        echo "$client could not install them, so the pocl-remote tests cannot run." >&2
    fi
    exit 0
done
echo "No micromamba, mamba or conda is on PATH, so the pocl-remote tests cannot run."
