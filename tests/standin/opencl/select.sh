# shellcheck shell=bash
# Sourced by tests/runtimes/with-runtime.sh, whose functions it uses, with a model's name.

use_opencl_standin() {
    local folder=$ZCBUF_BUILD_DIR/standin/opencl pocl=/etc/OpenCL/vendors/pocl.icd
    [[ -e $folder/libstandin-opencl.so ]] || missing "the stand-in was not built in $folder"
    [[ -r $pocl ]] || missing "its kernels run on PoCL, and there is no $pocl (pocl-opencl-icd)"
    ZCBUF_STANDIN_OPENCL_POCL=$(<"$pocl")
    export ZCBUF_STANDIN_OPENCL=$1 ZCBUF_STANDIN_OPENCL_POCL
    excuse_leaks_of pocl

    if [[ $1 == mali-no-loader ]]; then
        export LD_LIBRARY_PATH=$folder/no-loader${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    else
        use_opencl_driver "$folder/libstandin-opencl.so"
        # Debian's loader would move the platform that has a GPU ahead of the decoys.
        export OCL_ICD_PLATFORM_SORT=none
    fi
}

use_opencl_standin "$1"
