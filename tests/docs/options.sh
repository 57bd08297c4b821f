#!/usr/bin/env bash
# options.sh ZCBUF: each zcbuf command in a shell block exists, and so do its options.
# shellcheck source=tests/docs/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
split_pages
zcbuf=$1

for page in "${pages[@]}"; do
    while read -r line language block; do
        case $language in
        sh) start='(^|build/)' ;;
        console) start='^\$ (build/)?' ;;
        *) continue ;;
        esac
        while read -r command arguments; do
            if ! help=$("$zcbuf" "$command" --help 2>&1); then
                complain "$page:$line: zcbuf has no command $command"
                continue
            fi
            # What follows " -- " belongs to the program that is run.
            while read -r option; do
                grep -qE -- "$option([^a-z-]|\$)" <<<"$help" ||
                    complain "$page:$line: zcbuf $command has no option $option"
            done < <(grep -oE -- '--[a-z][a-z-]*' <<<" ${arguments%%-- *}")
        done < <(grep -oP "${start}zcbuf \K[a-z][^#|&]*" "$scratch/$page/$block")
    done <"$scratch/$page/blocks"
done
finish
