#!/usr/bin/env bash
# compile_alone.sh HEADER VENDOR_HEADER COMPILER FLAG...
# Compiles a public header alone, and on either side of the vendor's header unless that is "-".
set -euo pipefail

header=$1 vendor=$2
shift 2
compiler=("$@" -Wall -Wextra -Wpedantic -Wundef -Werror -fsyntax-only)

if ! command -v "$1" >/dev/null; then
    echo "skipped headers: there is no C++ compiler"
    exit 77
fi

# Calls that pass the vendor's handles both ways, with no cast.
handles=
case $vendor in
CL/cl.h)
    handles='cl_mem use(cl_context c, cl_device_id id, cl_command_queue q, cl_event e) {
        zcb_device *d; zcb_opencl_adopt(c, id, NULL, &d);
        zcb_opencl_begin(q, NULL, 0); zcb_opencl_end_at(e, NULL, 0); return zcb_opencl_mem(NULL); }'
    ;;
cuda.h)
    handles='CUcontext use(CUcontext c, CUstream s, CUevent e) {
        zcb_device *d; zcb_cuda_adopt(c, NULL, &d);
        zcb_cuda_begin(s, NULL, 0); zcb_cuda_end_at(e, NULL, 0); return zcb_cuda_context(d); }'
    ;;
esac

# compile CODE HEADER...
compile() {
    echo "compiling: ${*:2}"
    { printf '#include <%s>\n' "${@:2}" && echo "$1"; } | "${compiler[@]}" -
}

compile '' "$header" "$header"
if [[ $vendor != - ]]; then
    compile "$handles" "$header" "$vendor"
    compile "$handles" "$vendor" "$header"
fi
