#!/usr/bin/env bash
# The Makefile and the scripts behind it, on a small project that needs no compiler.
# shellcheck source=tests/scripts/cases.sh
source "$(dirname "${BASH_SOURCE[0]}")/cases.sh"

unset MAKEFLAGS MAKELEVEL VIDEO
if ! command -v make >/dev/null; then
    echo "skipped make: there is no make command"
    exit 77
fi

# small_project LINE...: the lines go into its CMakeLists.txt.
small_project() {
    mkdir scripts
    cp "$source_dir"/{Makefile,CMakePresets.json} .
    cp "$source_dir"/scripts/{build,test}.sh scripts/
    printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(small NONE)' 'enable_testing()' \
        'add_custom_target(work ALL COMMAND touch built)' "$@" >CMakeLists.txt
    mock tests/runtimes/install-pocl-remote.sh </dev/null
    mock tests/install-all.sh <<<'touch guest'
    mock scripts/packages.sh <<<'echo "$*" >goals'
    mock scripts/demo.sh <<'END'
printf %s "${VIDEO:-}" >video
END
}

case_plain_make_builds_and_installs_nothing() {
    small_project
    exits 0 make
    [[ -e build/built && ! -e goals ]] || fail "not built, or packages were asked for"
    exits 0 make clean
    [[ ! -e build ]] || fail "make clean left the build"
}

case_cmake_without_presets_still_builds() {
    small_project
    mock old/cmake <<END
[[ \$1 != --version ]] || exec echo 'cmake version 3.16.3'
[[ \$1 != --preset ]] && exec $(printf %q "$(command -v cmake)") "\$@"
END
    PATH=$PWD/old:$PATH exits 0 make
    [[ -e build/built ]] || fail "not built"
    PATH=$PWD/old:$PATH exits 2 make PRESET=sanitize
    says "needs CMake 3.21"
}

case_a_header_that_comes_later_is_found() {
    small_project "find_path(ZCBUF_CUDA_INCLUDE late.h PATHS \"$PWD/include\")"
    exits 0 make
    says "the CUDA parts are left out"
    mkdir include
    touch include/late.h
    exits 0 make
    never_says "the CUDA parts are left out"
}

case_the_videos_name_arrives_unchanged() {
    # shellcheck disable=SC2016
    local name='-a b$c $$ $(shell touch '$PWD'/ran) `touch ran` ${HOME};#%*\"'"'"$'=\n.avi'
    small_project
    exits 0 make demo
    same "$(<goals)/$(<video)" demo/
    exits 0 make demo VIDEO="$name"
    same "$(<goals)/$(<video)" "demo video/$name"
    rm video
    VIDEO=$name exits 0 make demo
    same "$(<video)" "$name"
    [[ ! -e ran ]] || fail "a part of the name ran as a command"
}

case_skips_and_failures_are_counted_apart() {
    small_project 'add_test(good true)' 'add_test(bad false)' \
        'add_test(absent sh -c "echo skipped some: no driver; exit 77")' \
        'set_tests_properties(absent PROPERTIES SKIP_RETURN_CODE 77)' \
        'add_test(partly echo "[  SKIPPED ] 2 test(s), listed below:")' \
        'add_test(suite echo "9 passed, 0 failed, 3 skipped")'
    exits 2 make test
    says "skipped some: no driver"
    says "skipped 2 case(s) inside partly"
    says "skipped 3 case(s) inside suite"
    says "3 passed, 1 failed, 1 skipped"
}

case_only_test_all_sets_up_and_runs_the_slow_tests() {
    small_project 'add_test(quick true)' 'add_test(long false)' \
        'set_tests_properties(long PROPERTIES LABELS slow)'
    exits 0 make test
    says "'make test-all' runs them"
    [[ ! -e guest ]] || fail "the guest was set up"
    exits 2 make test-all
    says "1 passed, 1 failed"
    same "$(<goals)" "test guest frameworks"
    [[ -e guest ]] || fail "the guest was not set up"
}

case_having_no_tests_is_a_failure() {
    small_project
    exits 2 make test
    says "There are no tests"
}

run_cases
