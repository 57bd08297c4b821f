# Sourced at the top of the tree. Lists the project's files, with or without git.
# shellcheck shell=bash

# Each name ends with a null byte.
list_files() {
    find . \( -name .git -o -path './build*' -o -path './.[!c]*' \) -prune -o \
        -type f \( "$@" \) -print0 | sort -z
}

list_c_sources() {
    list_files -name '*.[ch]' -o -name '*.cl' -o -name '*.cu' -o -name '*.[ch]pp'
}

list_shell_scripts() {
    list_files -name '*.sh' -o -path ./.ci/run
}
