/* Version 1.0.0 of the extension forbids every transfer and map of an import. */
#include "tools/arm_import/hooks.h"
#include "tools/arm_import/process.h"
#include "tools/arm_import/views.h"
#include "tools/intercept/signature.h"

static bool is_banned(const char *call, cl_mem first, cl_mem second, cl_int *error)
{
    if (!views_has(first) && !views_has(second))
        return false;
    say("%s is not allowed on imported memory (cl_arm_import_memory 1.0.0); use the memory itself",
        call);
    if (error)
        *error = CL_INVALID_OPERATION;
    return true;
}

#define WAITS cl_uint, const cl_event *, cl_event *
#define PLACE const size_t *

#define BANNED_CALLS(X)                                                                            \
    X(MAP, clEnqueueMapBuffer, cl_command_queue, cl_mem, cl_bool, cl_map_flags, size_t, size_t,    \
      WAITS, cl_int *)                                                                             \
    X(MAP, clEnqueueMapImage, cl_command_queue, cl_mem, cl_bool, cl_map_flags, PLACE, PLACE,       \
      size_t *, size_t *, WAITS, cl_int *)                                                         \
    X(TRANSFER, clEnqueueUnmapMemObject, cl_command_queue, cl_mem, void *, WAITS)                  \
    X(TRANSFER, clEnqueueReadBuffer, cl_command_queue, cl_mem, cl_bool, size_t, size_t, void *,    \
      WAITS)                                                                                       \
    X(TRANSFER, clEnqueueReadBufferRect, cl_command_queue, cl_mem, cl_bool, PLACE, PLACE, PLACE,   \
      size_t, size_t, size_t, size_t, void *, WAITS)                                               \
    X(TRANSFER, clEnqueueWriteBuffer, cl_command_queue, cl_mem, cl_bool, size_t, size_t,           \
      const void *, WAITS)                                                                         \
    X(TRANSFER, clEnqueueWriteBufferRect, cl_command_queue, cl_mem, cl_bool, PLACE, PLACE, PLACE,  \
      size_t, size_t, size_t, size_t, const void *, WAITS)                                         \
    X(TRANSFER, clEnqueueReadImage, cl_command_queue, cl_mem, cl_bool, PLACE, PLACE, size_t,       \
      size_t, void *, WAITS)                                                                       \
    X(TRANSFER, clEnqueueWriteImage, cl_command_queue, cl_mem, cl_bool, PLACE, PLACE, size_t,      \
      size_t, const void *, WAITS)                                                                 \
    X(COPY, clEnqueueCopyBuffer, cl_command_queue, cl_mem, cl_mem, size_t, size_t, size_t, WAITS)  \
    X(COPY, clEnqueueCopyBufferRect, cl_command_queue, cl_mem, cl_mem, PLACE, PLACE, PLACE,        \
      size_t, size_t, size_t, size_t, WAITS)                                                       \
    X(COPY, clEnqueueCopyImage, cl_command_queue, cl_mem, cl_mem, PLACE, PLACE, PLACE, WAITS)      \
    X(COPY, clEnqueueCopyBufferToImage, cl_command_queue, cl_mem, cl_mem, size_t, PLACE, PLACE,    \
      WAITS)                                                                                       \
    X(COPY, clEnqueueCopyImageToBuffer, cl_command_queue, cl_mem, cl_mem, PLACE, PLACE, size_t,    \
      WAITS)                                                                                       \
    X(TRANSFER, clEnqueueFillBuffer, cl_command_queue, cl_mem, const void *, size_t, size_t,       \
      size_t, WAITS)                                                                               \
    X(TRANSFER, clEnqueueFillImage, cl_command_queue, cl_mem, const void *, PLACE, PLACE, WAITS)

#define SECOND(first, second, ...) second
#define THIRD(first, second, third, ...) third
#define APPLY(pick, ...) pick(__VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): types cannot be put in parentheses
#define GUARD(result, refusal, other, error, ...)                                                  \
    static result PREFIXED(guard_, __VA_ARGS__)(PARAMETERS(__VA_ARGS__))                           \
    {                                                                                              \
        if (is_banned(NAME_TEXT(__VA_ARGS__), APPLY(SECOND, ARGUMENTS(__VA_ARGS__)), other,        \
                      error))                                                                      \
            return refusal;                                                                        \
        return intercept_next.NAME(__VA_ARGS__)(ARGUMENTS(__VA_ARGS__));                           \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define GUARD_MAP(...) GUARD(void *, NULL, NULL, LAST_ARGUMENT(__VA_ARGS__), __VA_ARGS__)
#define GUARD_TRANSFER(...) GUARD(cl_int, CL_INVALID_OPERATION, NULL, NULL, __VA_ARGS__)
#define GUARD_COPY(...)                                                                            \
    GUARD(cl_int, CL_INVALID_OPERATION, APPLY(THIRD, ARGUMENTS(__VA_ARGS__)), NULL, __VA_ARGS__)
#define DEFINE_GUARD(kind, ...) GUARD_##kind(__VA_ARGS__)

BANNED_CALLS(DEFINE_GUARD)

void bans_install(cl_icd_dispatch *hooks)
{
#define INSTALL(kind, name, ...) HOOK(hooks, name, guard_##name);
    BANNED_CALLS(INSTALL)
}
