# Sourced. Runs APT with the machine's settings but with lists of its own, in the folder $scratch,
# so that fetching a package needs no root and changes no system file.
# shellcheck shell=bash disable=SC2154

# scratch_apt PROGRAM ARGUMENT...: the program is apt-get or apt-cache.
scratch_apt() {
    mkdir -p "$scratch"/{lists/partial,cache}
    touch "$scratch/status"
    # A system's hooks, which run after an update, belong to its own lists.
    printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$scratch/apt.conf"
    "$1" -c "$scratch/apt.conf" -o Acquire::Languages=none -o Dir::State::Lists="$scratch/lists" \
        -o Dir::State::status="$scratch/status" -o Dir::Cache="$scratch/cache" "${@:2}"
}
