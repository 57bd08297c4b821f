# shellcheck shell=bash
# Sourced by tests/runtimes/with-runtime.sh, with a model's name, to load the CUDA stand-in.

standin_folder=$ZCBUF_BUILD_DIR/standin/cuda
case $1 in
discrete | orin | thor) ;;
tx2) standin_folder+=/10.2 ;;
*)
    echo "unknown CUDA stand-in model: $1 (there are discrete, tx2, orin and thor)" >&2
    exit 2
    ;;
esac
[[ -e $standin_folder/libcuda.so.1 ]] ||
    missing "there is no $standin_folder/libcuda.so.1 (building it takes cuda.h)"
export STANDIN_CUDA_MODEL=$1 LD_LIBRARY_PATH=$standin_folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
