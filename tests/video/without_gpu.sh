#!/usr/bin/env bash
# The CUDA example says what it lacks.
# shellcheck source=tests/video/helpers.sh
source "$(dirname "$0")/helpers.sh"

CUDA_VISIBLE_DEVICES=-1 exits 1 "$program"
holds stderr "needs an NVIDIA GPU"
