# shellcheck shell=bash
# Sourced by tests/runtimes/with-runtime.sh, whose functions it uses, with a model's name.

standin_folder=$ZCBUF_BUILD_DIR/standin/level_zero
case $1 in
integrated | discrete) export ZCBUF_LEVEL_ZERO_LIBRARY=$standin_folder/libnewer-loader.so ;;
integrated-old | discrete-old) ;;
*)
    echo "unknown Level Zero stand-in model: $1" \
        "(there are integrated, discrete, integrated-old and discrete-old)" >&2
    exit 2
    ;;
esac
[[ -e $standin_folder/libnewer-loader.so ]] ||
    missing "there is no stand-in in $standin_folder (building it takes libze-dev)"
library_loads libze_loader.so.1 || missing "there is no Level Zero loader (package libze1)"
export STANDIN_LEVEL_ZERO_MODEL=$1 ZE_ENABLE_ALT_DRIVERS=$standin_folder/libstandin-level-zero.so
export ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1
