#!/usr/bin/env bash
# Formats the C, CUDA and OpenCL sources in place.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=scripts/sources.sh
source scripts/sources.sh

list_c_sources | xargs -0 clang-format -i
