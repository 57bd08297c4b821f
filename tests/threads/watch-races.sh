#!/usr/bin/env bash
# watch-races.sh COMMAND...: runs a program that was built with ThreadSanitizer, until its first race.
set -euo pipefail

export TSAN_OPTIONS=halt_on_error=1${TSAN_OPTIONS:+:$TSAN_OPTIONS}

# The validation layer orders its threads in ways that the sanitizer cannot see.
unset VK_INSTANCE_LAYERS

# Older runtimes often fail to start where vm.mmap_rnd_bits is above 28.
if setarch -R true 2>/dev/null; then
    exec setarch -R "$@"
fi
exec "$@"
