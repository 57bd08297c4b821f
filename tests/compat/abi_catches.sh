#!/usr/bin/env bash
# abi_catches.sh COMPILER FLAG...: check_abi.sh notices breaks in the headers, and allows additions.
set -euo pipefail

here=$(dirname "$0") compiler=("$@")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# check_edited SED_SCRIPT
check_edited() {
    cp -r "$here/../../include/zcbuf" "$scratch"
    sed -i "$1" "$scratch"/zcbuf/*.h
    if diff -rq "$here/../../include/zcbuf" "$scratch/zcbuf" >/dev/null; then
        echo "nothing matches: $1"
        exit 1
    fi
    "$here/check_abi.sh" "$here/0.1" "$scratch" "${compiler[@]}" >"$scratch/log" 2>&1
}

# catches NAME SED_SCRIPT
catches() {
    if check_edited "$2" || ! grep -q "error.*$1" "$scratch/log"; then
        echo "not caught: $2"
        exit 1
    fi
    echo "caught: $1"
}

catches ZCB_ERR_FORKED 's/ZCB_ERR_FORKED = 11/ZCB_ERR_FORKED = 99/'
catches ZCB_LEARN 's/ZCB_LEARN = 1 << 6/ZCB_LEARN = 1 << 30/'
catches ZCB_MAX_FALLBACKS 's/define ZCB_MAX_FALLBACKS 3/define ZCB_MAX_FALLBACKS 4/'
catches zcb_trim '/^ZCB_API.* zcb_trim(/d'
catches zcb_collect 's/\( zcb_collect(zcb_device \*device,\) uint64_t/\1 uint32_t/'
catches 'size of zcb_use' 's/^} zcb_use;/uint64_t more; &/'
append='s/^} zcb_desc;/long more; &/'
catches zcb_desc.flow "/^ *zcb_flow flow;/d; s/^ *uint32_t gpu_passes;/& zcb_flow flow;/; $append"

check_edited "$append; s/^} zcb_status;/ZCB_MORE, & void zcb_more(void);/" ||
    { cat "$scratch/log" && exit 1; }
echo "allowed: a new field, function and status"
