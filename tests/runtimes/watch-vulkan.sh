#!/usr/bin/env bash
# watch-vulkan.sh SCRATCH COMMAND...
# Runs a command under the validation layer, and fails if the layer warns of anything: the layer
# itself leaves the status alone.
set -euo pipefail

log=$1/validation.log
export VK_LAYER_SETTINGS_PATH=$1/vk_layer_settings.txt
export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation${VK_INSTANCE_LAYERS:+:$VK_INSTANCE_LAYERS}
shift

# The layer's cache would land in XDG_CACHE_HOME, which tests expect to be zcbuf's alone.
cat >"$VK_LAYER_SETTINGS_PATH" <<END
khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG
khronos_validation.log_filename = $log
khronos_validation.report_flags = error,warn
khronos_validation.enables = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
khronos_validation.disables = VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT
END

print_messages() {
    awk -v shown=40 '
        NF && ++count <= shown { print }
        END {
            if (count)
                print "the Vulkan validation layer wrote " count " line(s)"
            exit count > 0
        }'
}

# Each new instance would empty a log file, but cannot empty a pipe. This script holds the pipe open
# between instances.
mkfifo "$log"
print_messages <"$log" >&2 &
reader=$!
exec {holder}>"$log"

status=0
"$@" {holder}>&- || status=$?
exec {holder}>&-
wait "$reader" || exit 1
exit "$status"
