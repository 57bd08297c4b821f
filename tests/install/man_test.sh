#!/usr/bin/env bash
# man_test.sh BUILD: the man pages agree with the command's help, the headers and the library.
# shellcheck source=tests/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
needs groff groff-base

zcbuf=$build_dir/zcbuf
pages=$source_dir/man

options_in() {
    grep -oE -- '--[a-z][a-z-]*' | sort -u
}

# Each line is "zcbuf [COMMAND]: OPTION". A command also has a line with no option.
entries_in_help() {
    local command
    "$zcbuf" --help | options_in | sed 's/^/zcbuf: /'
    for command in $("$zcbuf" --help | awk '/^Commands:/ { on = 1 } on && /^  / { print $1 }'); do
        echo "zcbuf $command:"
        "$zcbuf" "$command" --help | options_in | sed "s/^/zcbuf $command: /"
    done
}

# The same from a page, where an option counts only if it heads a paragraph of its own.
entries_in_page() {
    sed 's/\\-/-/g' "$1" | awk '
        /^\.S[HS] / { section = "" }
        /^\.SH OPTIONS/ { section = "zcbuf" }
        /^\.SS zcbuf / { section = "zcbuf " $3; print section ":" }
        section && last == ".TP" { print section ": " $2 }
        { last = $0 }'
}

agrees_with_help() {
    diff <(entries_in_help | sort) <(entries_in_page "$1" | sort)
}

echo "Every command and option is in zcbuf(1), and no other"
exits 0 agrees_with_help "$pages/zcbuf.1"
sed 's/\\-\\-untimed/\\-\\-hasty/' "$pages/zcbuf.1" >drifted.1
exits 1 agrees_with_help drifted.1
says "< zcbuf doctor: --untimed"
says "> zcbuf doctor: --hasty"

echo "So are the default time limits"
for command in doctor trace; do
    seconds=$(sed -n "/^\.SS zcbuf $command/,/^\.SS/s/^The default is \([0-9]*\)\.$/\1/p" \
        "$pages/zcbuf.1")
    exits 0 "$zcbuf" $command --help
    [[ $output =~ \((default\ )?$seconds\) ]] || fail "$command's time limit is not '$seconds'"
done

echo "zcbuf(3) has every setting, and no header or function that does not exist"
grep -oE 'zcbuf/[a-z_]+\.h(pp)?' "$pages/zcbuf.3" | while read -r header; do
    [[ -e $source_dir/include/$header ]] || fail "there is no $header"
done
same "$(grep -oE 'ZCBUF_[A-Z_]+' "$pages/zcbuf.3" | sort -u)" \
    "$(grep -rhoE '"ZCBUF_[A-Z_]+"' "$source_dir/src" | tr -d '"' | sort -u)"
grep -oE '(zcb|ZCB)_[A-Za-z_]+' "$pages/zcbuf.3" | sort -u | while read -r name; do
    grep -rqw "$name" "$source_dir/include" || fail "no header has $name"
done

echo "Both format without a warning"
for page in "$pages"/*; do
    exits 0 groff -man -Tutf8 -ww -z "$page"
    same "$output" ""
done
