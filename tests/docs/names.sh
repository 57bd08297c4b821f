#!/usr/bin/env bash
# The manual names only what exists, and explains every status.
# shellcheck source=tests/docs/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
split_pages

# words_of FOLDER...: without the comments, which may still have a name that is gone.
words_of() {
    find "$@" -type f -exec sed -zE 's#/\*([^*]|\*+[^*/])*\*+/##g' {} + |
        tr -cs 'A-Za-z0-9_' '\n' | sort -u
}

# check_names PAGE KNOWN WHERE: takes the names from standard input.
check_names() {
    local name
    for name in $(sort -u | comm -23 - "$2"); do
        complain "$1: $name is not in $3"
    done
}

# Also the field in zcb_desc.method, and each part of zcb::opencv::Image.
api_names_in() {
    grep -oE '\b(zcb_|ZCB_|zcb::)[A-Za-z]\w*((\.|::)[A-Za-z]\w*)*' "$1" | tr -s '.:' '\n'
}

words_of include >"$scratch/public"
words_of include src >"$scratch/internal"
grep -rhoE '"(cuda|opencl|vulkan|level_zero)\.\w+"' src | tr -d '"' | sort -u >"$scratch/methods"
grep -rhoIE 'ZCBUF_\w+' CMakeLists.txt cmake src tests tools | sort -u >"$scratch/variables"

for page in "${pages[@]}"; do
    if [[ $page == docs/architecture.md ]]; then
        check_names "$page" "$scratch/internal" "the library" < <(api_names_in "$page")
    else
        check_names "$page" "$scratch/public" "the headers" < <(api_names_in "$page")
    fi
    check_names "$page" "$scratch/methods" "any back end" \
        < <(grep -xE '(cuda|opencl|vulkan|level_zero)\.[a-z_]{3,}' "$scratch/$page/spans" |
            grep -v '\.hpp$')
    check_names "$page" "$scratch/variables" "the sources" \
        < <(grep -oE 'ZCBUF_\w+\*?' "$page" | grep -v '\*$')
done

check_names zcb_status <(sort -u "$scratch/docs/troubleshooting.md/spans") docs/troubleshooting.md \
    < <(sed -n '/^typedef enum zcb_status/,/^}/p' include/zcbuf/zcbuf.h | grep -oE 'ZCB_\w+')
finish
