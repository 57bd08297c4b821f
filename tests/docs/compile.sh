#!/usr/bin/env bash
# compile.sh FIXTURE COMPILER [OPTION]...: compiles a page's C or C++.
# shellcheck source=tests/docs/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

source=$scratch/${1##*/}
fill_fixture "$1" >"$source"
# A sample may end before it has used all that it declares.
"${@:2}" -fsyntax-only -Werror -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wno-unused-variable \
    -Iinclude "$source"
