# Sourced. Tells which drivers this machine has, before anything is built.
# shellcheck shell=bash

# Asks the dynamic loader itself, so LD_LIBRARY_PATH counts. None of the library's code runs.
library_loads() {
    local loaded
    loaded=$(LD_TRACE_LOADED_OBJECTS=1 LD_PRELOAD=$1 "$BASH" 2>/dev/null)
    [[ $loaded == *"$1 => /"* ]]
}

# The driver may be installed without its GPU. A Jetson has no nvidia-smi to ask.
nvidia_gpu_answers() {
    ! command -v nvidia-smi >/dev/null || nvidia-smi -L >/dev/null 2>&1
}
