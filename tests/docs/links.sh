#!/usr/bin/env bash
# Each relative link and anchor leads somewhere, and the README links to every page.
# shellcheck source=tests/docs/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
split_pages

for page in "${pages[@]}"; do
    while read -r line link; do
        [[ $link != http://* && $link != https://* ]] || continue
        file=${link%%#*}
        target=$page
        [[ -z $file ]] || target=$(realpath -m --relative-to=. "$(dirname "$page")/$file")
        if [[ ! -e $target ]]; then
            complain "$page:$line: there is no $target"
        elif [[ $link == *#* ]]; then
            [[ $target != *.md ]] || split_page "$target"
            grep -qsxF -- "${link#*#}" "$scratch/$target/anchors" ||
                complain "$page:$line: $target has no heading #${link#*#}"
        fi
    done <"$scratch/$page/links"
done

for page in docs/*.md; do
    grep -q " $page\$" "$scratch/README.md/links" || complain "README.md has no link to $page"
done
finish
