# Sourced by the tests of the manual. They run at the top of the tree.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
export LC_ALL=C

command -v cmark-gfm >/dev/null ||
    exec tests/runtimes/missing.sh docs "there is no cmark-gfm (package cmark-gfm)"

pages=(README.md docs/*.md)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
problems=0

complain() {
    echo "$*" >&2
    problems=$((problems + 1))
}

finish() {
    exit $((problems > 0))
}

# split_page PAGE: fills the folder $scratch/PAGE, as split.awk describes.
split_page() {
    [[ ! -d $scratch/$1 ]] || return 0
    mkdir -p "$scratch/$1"
    cmark-gfm --extension table --sourcepos --to xml "$1" |
        awk -v folder="$scratch/$1" -f tests/docs/split.awk
}

split_pages() {
    local page
    for page in "${pages[@]}"; do
        split_page "$page"
    done
}

# fill_fixture FIXTURE: prints it with its page's blocks in place. In Python and in CMake, the lines
# that C takes for directives are comments.
fill_fixture() {
    local name=${1##*/} page text number=0 line block
    page=docs/${name%%.*}.md
    [[ $page != docs/README.md ]] || page=README.md
    split_page "$page"
    echo "#line 1 \"$1\""
    while IFS= read -r text; do
        number=$((number + 1))
        if [[ ! $text =~ ^#\ ?include\ \"(.*\.inc)\"$ ]]; then
            printf '%s\n' "$text"
            continue
        fi
        block=${BASH_REMATCH[1]}
        line=$(awk -v block="$block" '$3 == block { print $1 }' "$scratch/$page/blocks")
        if [[ -z $line ]]; then
            echo "$1:$number: $page has no block $block" >&2
            exit 1
        fi
        echo "#line $((line + 1)) \"$page\""
        cat "$scratch/$page/$block"
        echo "#line $((number + 1)) \"$1\""
    done <"$1"
}
