#!/usr/bin/env bash
# commands.sh ZCBUF: the commands take the flags of 0.1. NEVER EDIT THIS FILE.
set -euo pipefail

zcbuf=$1

# Options are read in order, so --help is reached only if all before it are accepted.
accepts() {
    echo "zcbuf $*"
    [[ $("$zcbuf" "$@" --help) == "usage: zcbuf $1"* ]]
}

[[ $("$zcbuf" --version) =~ [0-9]+\.[0-9]+\.[0-9]+ ]]
"$zcbuf" --help >/dev/null
"$zcbuf" -h >/dev/null
accepts devices --json
accepts doctor --device auto --json --untimed --time-limit 20 --root /
accepts tune --device auto --json
accepts bench --device all --workload streaming --method mirror,auto --json --output /dev/null \
    --effort 0.5 --quick
accepts run --allow-copy
accepts trace --json /dev/null --timeline /dev/null --fail-on-copy --time-limit 20
for size in 0 64K 1M 1G 1KiB 1MiB 1GiB 1kB 1MB 1GB; do
    accepts trace --fail-on-copy=$size
done
