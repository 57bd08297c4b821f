#!/usr/bin/env bash
# watch-oclgrind.sh SCRATCH COMMAND...
# Runs a command, and fails if Oclgrind reports anything: Oclgrind itself leaves the status alone.
set -euo pipefail

log=$1/oclgrind.log
shift

# Blank lines set reports apart. The proof kernel runs on mapped buffers on purpose.
print_reports() {
    awk -v shown=10 '
        function finish() {
            if (report != "" && !(kernel == "zcb_probe" && title ~ / mapped /) && ++count <= shown)
                print report
            report = kernel = ""
        }
        /^$/ { finish(); next }
        report == "" { title = $0 }
        $1 == "Kernel:" { kernel = $2 }
        { report = report $0 "\n" }
        END {
            finish()
            if (count)
                print "Oclgrind made " count " report(s)"
            exit count > 0
        }'
}

# Each new context would empty a log file, but cannot empty a pipe. This script holds the pipe open
# between contexts.
mkfifo "$log"
print_reports <"$log" >&2 &
reader=$!
exec {holder}>"$log"

# These only explain, on standard error, a call that already returns an error to its caller.
export OCLGRIND_CHECK_API=1

# The proof's reports would use up the default limit, and hide all later ones.
status=0
OCLGRIND_LOG=$log OCLGRIND_MAX_ERRORS=2000000000 "$@" {holder}>&- || status=$?
exec {holder}>&-
wait "$reader" || exit 1
exit "$status"
