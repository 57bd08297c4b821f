#!/usr/bin/env bash
# usage: results.sh RACE RACE_WITH_A_RIVAL_THAT_DISAGREES
disagreeing=$(realpath "$2")
# shellcheck source=tests/video/helpers.sh
source "$(dirname "$0")/../video/helpers.sh"

counts() {
    [[ $(grep -c -- "$2" "$1") == "$3" ]] || die "$1 does not have ${2@Q} $3 times"
}

exits 0 "$program" --quick --output race.json
holds stdout "Against one thread: "
holds stdout "Against the CPU's best way: "
for way in zcbuf cvtColor-one-thread cvtColor-all-threads cvtColor-threads-awake; do
    counts stdout "^  $way  *[0-9]" 10
    counts race.json "\"way\": \"$way\"" 10
done
counts race.json '"samples": 16' 40
counts race.json '"name": "speedup_over_' 30
holds race.json '"wrong": []'
holds race.json '"zcbuf_wins_from"'

ZCBUF_POLICY=must-copy exits 0 "$program" --quick --json
counts stdout '"verdict": "copied"' 20
counts stdout Against 0

exits 1 "$disagreeing" --quick
holds stderr "zcbuf differs from cvtColor"

refuses 2 "--effort takes a number" --effort nan
refuses 2 "--device needs a value" --device
refuses 2 "unexpected argument '--fast'" --fast
refuses 2 "unexpected argument 'extra'" --quick extra
refuses 1 "cannot write 'missing/race.json'" --output missing/race.json
absent=$ZCBUF_DEVICE:99
ZCBUF_DEVICE='' refuses 1 "$absent" --device "$absent"
