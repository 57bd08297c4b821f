# Sourced. What the tests keep between runs lives outside the checkout, and serves every build.
# shellcheck shell=bash disable=SC2034

tests_cache=${XDG_CACHE_HOME:-${HOME:-/nonexistent}/.cache}/zcbuf-tests
pocl_remote_prefix=$tests_cache/pocl-6.0
pocl_remote_stamp=$pocl_remote_prefix/installed
pocl_usm_prefix=$tests_cache/pocl-7.1
pocl_usm_stamp=$pocl_usm_prefix/installed
guest_kernel_folder=$tests_cache/guest-6.12
lavapipe_25_folder=$tests_cache/lavapipe-25
intel_version=2025.3.2
intel_cpu_prefix=$tests_cache/intel-cpu-$intel_version
intel_cpu_stamp=$intel_cpu_prefix/installed
dpcpp_prefix=$tests_cache/dpcpp-$intel_version
dpcpp_stamp=$dpcpp_prefix/installed
