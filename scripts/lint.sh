#!/usr/bin/env bash
# lint.sh FOLDER: runs every check, even after one has failed. FOLDER is a finished build.
set -uo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
# shellcheck source=scripts/sources.sh
source scripts/sources.sh
# shellcheck source=tests/runtimes/folders.sh
source tests/runtimes/folders.sh
# shellcheck source=tests/python/packages.sh
source tests/python/packages.sh

build=$1
failed=()

# Sources that this build left out have no compile command to check them with.
list_compiled_sources() {
    local file
    while IFS= read -r -d '' file; do
        if grep -qF "/${file#./}\"" "$build/compile_commands.json"; then
            printf '%s\0' "$file"
        else
            echo "not in this build, so not checked: $file" >&2
        fi
    done < <(list_files -name '*.c' -o -name '*.cpp')
}

# Debian does not package it, so it comes from PyPI into the tests' cache.
find_ruff() {
    local version=0.14.0
    local folder=$tests_cache/ruff-$version
    command -v ruff && return
    [[ -x $folder/bin/ruff ]] ||
        python3 -m pip install --quiet --upgrade --target "$folder" "ruff==$version" >&2 || return
    echo "$folder/bin/ruff"
}

check_python() {
    local ruff
    ruff=$(find_ruff) &&
        list_files -name '*.py' -o -name '*.pyi' | xargs -0 "$ruff" check --no-cache &&
        list_files -name '*.py' -o -name '*.pyi' | xargs -0 "$ruff" format --no-cache --check
}

# pyproject.toml names the sources.
check_python_types() {
    tests/python/install.sh &&
        PYTHONPATH=$python_packages python3 -m mypy --cache-dir "$build/mypy"
}

echo "clang-format"
list_c_sources | xargs -0 clang-format --dry-run --Werror || failed+=(clang-format)

echo "shellcheck"
list_shell_scripts | xargs -0 shellcheck --external-sources || failed+=(shellcheck)

echo "ruff"
check_python || failed+=(ruff)

echo "mypy"
check_python_types || failed+=(mypy)

# Without carets, clang does not count the system headers' hidden warnings for every file.
echo "clang-tidy"
list_compiled_sources | xargs -0 -n 1 -P "$(nproc)" clang-tidy --quiet -p "$build" \
    --extra-arg=-fno-caret-diagnostics || failed+=(clang-tidy)

if ((${#failed[@]})); then
    echo "Lint failed: ${failed[*]}" >&2
    exit 1
fi
echo "Lint is clean."
