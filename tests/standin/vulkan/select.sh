# shellcheck shell=bash
# Sourced by tests/runtimes/with-runtime.sh, whose functions it uses, with a model's name.

standin_folder=$ZCBUF_BUILD_DIR/standin/vulkan
case $1 in
noncoherent | snooping | discrete | plain) ;;
*)
    echo "unknown Vulkan stand-in model: $1 (there are noncoherent, snooping, discrete, plain)" >&2
    exit 2
    ;;
esac
[[ -e $standin_folder/libstandin-vulkan.so ]] ||
    missing "the stand-in was not built in $standin_folder (building it takes libvulkan-dev)"
use_lavapipe
use_vulkan_driver "$standin_folder/icd.json"
export ZCBUF_STANDIN_VULKAN=$1
