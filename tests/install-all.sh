#!/usr/bin/env bash
# Fetches all that the slow tests and the frameworks' tests keep in the tests' cache. What cannot be
# had is left out: its tests then skip, or fail with ZCBUF_REQUIRE_RUNTIMES=1.
set -uo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")" || exit

install() {
    local script
    for script; do
        "./$script" || echo "tests/$script failed; going on without what it installs." >&2
    done
}

# Each group has a package manager to itself, and spends much of its time waiting.
install runtimes/install-pocl-remote.sh sycl/install.sh &
install python/install.sh install/install.sh &
install guest/install.sh &
wait
