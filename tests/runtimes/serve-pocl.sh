#!/usr/bin/env bash
# serve-pocl.sh SCRATCH PREFIX COMMAND...
# Runs a command as the client of a PoCL server. with-runtime.sh calls it in a new network
# namespace, where every port is free.
set -euo pipefail

log=$1/pocld.log prefix=$2
shift 2
port=10998

fail() {
    echo "pocl-remote: $1; its output follows" >&2
    cat "$log" >&2
    exit 1
}

# Commands go to one port, and data to the next.
server_listens() {
    [[ -n $(ss -Hltn "sport = $port") && -n $(ss -Hltn "sport = $((port + 1))") ]]
}

# PoCL 6.0's client writes to a request after sending it, by when the reply may have freed it. On one
# core, with no preemption at wake-up, the reply seldom gets there first.
read -ra stat </proc/$$/stat
chrt --batch --pid 0 $$
taskset --pid --cpu-list "${stat[-14]}" $$ >/dev/null

ip link set lo up
# The death signal ends the server even if this script is killed outright.
POCL_DEVICES=cpu setpriv --pdeathsig KILL "$prefix/bin/pocld" -a 127.0.0.1 -p "$port" \
    >"$log" 2>&1 </dev/null &
server=$!
trap '{ kill -KILL "$server" && wait "$server"; } 2>/dev/null || true' EXIT

deadline=$((SECONDS + 60))
until server_listens; do
    kill -0 "$server" 2>/dev/null || fail "the server ended as it started"
    ((SECONDS < deadline)) || fail "the server did not listen within a minute"
    sleep 0.02
done

POCL_DEVICES=remote POCL_REMOTE0_PARAMETERS=127.0.0.1:$port/0 "$@" || {
    status=$?
    kill -0 "$server" 2>/dev/null || fail "the server ended while the command ran"
    exit "$status"
}
