#!/usr/bin/env bash
# No block goes unchecked: it is code with a fixture, shell that is checked here, or plain text.
# shellcheck source=tests/docs/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
split_pages
shopt -s nullglob
declare -A extensions=([c]=c [cpp]=cpp [python]=py [cmake]=cmake)

# has_fixture PAGE EXTENSION BLOCK
has_fixture() {
    local stem
    stem=tests/docs/fixtures/$(basename "$1" .md)
    grep -qsxE "# ?include \"$3\"" "$stem.$2" "$stem".*."$2"
}

# check_shell PLACE FILE
check_shell() {
    local path target
    bash -n "$2" || complain "$1: this is not shell"
    while read -r path; do
        [[ -e $path ]] || complain "$1: there is no $path"
    done < <(grep -oP '(^|\s)\K(bench|examples|scripts|tests)/[\w./-]+' "$2")
    while read -r target; do
        grep -q "^$target:" Makefile || complain "$1: make has no target $target"
    done < <(grep -oP '(^|&& )make \K[a-z][a-z0-9-]*' "$2")
}

for page in "${pages[@]}"; do
    while read -r line language block; do
        case $language in
        text | console) ;;
        sh) check_shell "$page:$line" "$scratch/$page/$block" ;;
        c | cpp | python | cmake)
            has_fixture "$page" "${extensions[$language]}" "$block" ||
                complain "$page:$line: no $language fixture of this page includes \"$block\""
            ;;
        *)
            complain "$page:$line: the block's language is '$language'," \
                "but must be c, cpp, python, cmake, sh, text or console"
            ;;
        esac
    done <"$scratch/$page/blocks"
done
finish
