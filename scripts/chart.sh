#!/usr/bin/env bash
# chart.sh RESULTS.json: draws the README's chart, as SVG, from `zcbuf bench --device cuda --json`.
set -euo pipefail

if (($# != 1)); then
    echo "usage: scripts/chart.sh RESULTS.json >CHART.svg" >&2
    exit 2
fi
jq --raw-output --from-file "$(dirname "${BASH_SOURCE[0]}")/chart.jq" <"$1"
