# Sourced. Installs packages from conda-forge with whichever client is on PATH.
# shellcheck shell=bash

# conda_install PREFIX STAMP ARGUMENT...: does nothing if the stamp is there. If it cannot install,
# it says why and fails.
conda_install() {
    local prefix=$1 stamp=$2 client
    shift 2
    [[ ! -e $stamp ]] || return 0
    for client in micromamba mamba conda; do
        command -v "$client" >/dev/null || continue
        echo "Installing $* from conda-forge into $prefix"
        # Without its stamp, a folder is what an interrupted run left.
        rm -rf "$prefix"
        if ! "$client" create --yes --quiet --prefix "$prefix" \
            --override-channels --channel conda-forge "$@"; then
            echo "$client could not install them." >&2
            return 1
        fi
        touch "$stamp"
        return
    done
    echo "No micromamba, mamba or conda is on PATH." >&2
    return 1
}
