#!/usr/bin/env bash
# Installs Intel's OpenCL runtime for x86-64 CPUs, the `intel-cpu` runtime. It is under Intel's own
# licence, so `make test` never runs this.
set -euo pipefail
runtimes_dir=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=tests/runtimes/folders.sh
source "$runtimes_dir/folders.sh"
# shellcheck source=tests/runtimes/conda.sh
source "$runtimes_dir/conda.sh"

# Only what the driver loads. With an older TBB it finds no device.
conda_install "$intel_cpu_prefix" "$intel_cpu_stamp" --no-deps \
    {intel-opencl-rt,intel-cmplr-lib-rt}="$intel_version" tbb=2022.3.0 libstdcxx=16.2.0
