# Sourced. Where install.sh keeps the wheels with which pip builds the package offline.
# shellcheck shell=bash disable=SC2034
# shellcheck source=tests/runtimes/folders.sh
source "$(dirname "${BASH_SOURCE[0]}")/../runtimes/folders.sh"

wheels=(scikit-build-core==1.2.1 nvidia-cuda-runtime-cu12==12.9.79)
wheels_folder=$tests_cache/wheels
wheels_stamp=$wheels_folder/downloaded

# Some wheels serve one version of Python.
wheels_wanted() {
    echo "$(python3 --version) ${wheels[*]}"
}

has_wheels() {
    [[ -e $wheels_stamp && $(<"$wheels_stamp") == "$(wheels_wanted)" ]]
}
