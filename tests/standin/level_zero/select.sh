# shellcheck shell=bash
# Sourced by tests/runtimes/with-runtime.sh, whose functions it uses, with a model's name.

standin_driver=$ZCBUF_BUILD_DIR/standin/level_zero/libstandin-level-zero.so
case $1 in
integrated | discrete) ;;
*)
    echo "unknown Level Zero stand-in model: $1 (there are integrated and discrete)" >&2
    exit 2
    ;;
esac
[[ -e $standin_driver ]] || missing "there is no $standin_driver (building it takes libze-dev)"
library_loads libze_loader.so.1 || missing "there is no Level Zero loader (package libze1)"
export STANDIN_LEVEL_ZERO_MODEL=$1 ZE_ENABLE_ALT_DRIVERS=$standin_driver
