#!/usr/bin/env bash
# The README's chart is what the script draws from the stored results.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

if ! command -v jq >/dev/null; then
    echo "skipped: there is no jq"
    exit 77
fi
scripts/chart.sh docs/speed.json | diff docs/speed.svg -
