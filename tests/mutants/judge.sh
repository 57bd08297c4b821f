#!/usr/bin/env bash
# judge.sh LIBRARY_FOLDER SUITE MUTATION FILTER SYMPTOM
# The filtered suite must pass with no mutation. With it, the suite must fail, and its output must
# match SYMPTOM, an extended regular expression.
set -uo pipefail

export LD_LIBRARY_PATH=$1${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
# A mutant is to be caught by the stand-in, with no help from Vulkan's validation layer.
unset VK_INSTANCE_LAYERS
suite=$2 mutation=$3 filter=$4 symptom=$5

fail() {
    printf '%s\n' "$output" "$mutation: $1" >&2
    exit 1
}

output=$("$suite" --limit 120 "$filter" 2>&1) || fail "the suite fails even without the mutation"
grep -Eq '^[1-9][0-9]* passed, 0 failed, 0 skipped$' <<<"$output" ||
    fail "without the mutation, cases were skipped"

# Only a mutant that is meant to hang gets a limit so short that a crowded machine could pass it.
limit=120
[[ $symptom != *HUNG* ]] || limit=2
ulimit -c 0
output=$(ZCBUF_TEST_MUTATION=$mutation "$suite" --limit "$limit" "$filter" 2>&1)
status=$?
[[ $output == *"mutation applied: $mutation"* ]] ||
    fail "the library never made the call that this mutation leaves out"
((status != 0)) || fail "the mutant survived"
grep -Eq -- "$symptom" <<<"$output" || fail "the suite failed, but not with '$symptom'"
printf '%s\n' "$output" "$mutation: caught"
