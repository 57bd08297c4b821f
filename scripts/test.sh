#!/usr/bin/env bash
# test.sh FOLDER [CTEST OPTION...]: runs a build's tests. CTest counts a skip as a pass and hides
# its reason, so this ends with the reasons and a count that keeps skips apart.
set -euo pipefail

cd "$1"
shift
results=$(mktemp)
trap 'rm -f "$results"' EXIT

status=0
ctest --output-on-failure --parallel "${CTEST_PARALLEL_LEVEL:-$(nproc)}" "$@" | tee "$results" ||
    status=$?

count() {
    grep -Ec "^ *[0-9]+/[0-9]+ +Test +#[0-9]+: .*$1" "$results" || true
}
total=$(count '')
passed=$(count ' Passed +[0-9.]+ sec$')
skipped=$(count '\*\*\*Skipped +[0-9.]+ sec$')

if ((total == 0)); then
    echo "There are no tests in $PWD. They need cmocka (libcmocka-dev)." >&2
    exit 1
fi

# Cases are counted from cmocka's closing lines, and from those of the conformance suite.
awk '
    /^[0-9]+\/[0-9]+ Test: / { test = $3 }
    /^skipped( [a-z][a-z0-9-]*)?: / && !seen[$0]++ { print }
    /^\[  SKIPPED \] .*[0-9]+ test\(s\), listed below/ { cases[test] += $(NF - 3) }
    /^[0-9]+ passed, [0-9]+ failed, [1-9][0-9]* skipped$/ { cases[test] += $5 }
    END {
        for (test in cases)
            print "skipped " cases[test] " case(s) inside " test
    }' Testing/Temporary/LastTest.log | sort
echo "$passed passed, $((total - passed - skipped)) failed, $skipped skipped"
exit "$status"
