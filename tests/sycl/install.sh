#!/usr/bin/env bash
# Installs DPC++ and Intel's CPU runtime, for the SYCL example and tests. They are under Intel's own
# licence and take 3 GB, so `make test` never runs this. Run CMake again afterwards.
set -euo pipefail
runtimes_dir=$(dirname "${BASH_SOURCE[0]}")/../runtimes
# shellcheck source=tests/runtimes/folders.sh
source "$runtimes_dir/folders.sh"
# shellcheck source=tests/runtimes/conda.sh
source "$runtimes_dir/conda.sh"

"$runtimes_dir/install-intel-cpu.sh"

# The system's GCC, linker and OpenCL loader stand in for the rest of the dependencies.
conda_install "$dpcpp_prefix" "$dpcpp_stamp" --no-deps umf=1.0.3 \
    {dpcpp_impl_linux-64,intel-sycl-rt,intel-cmplr-lib-ur,intel-cmplr-lib-rt}="$intel_version"
