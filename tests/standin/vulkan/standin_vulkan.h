/* What a test may ask of the Vulkan stand-in. Look the functions up by name with
 * vkGetDeviceProcAddr; a real driver gives NULL. */
#ifndef STANDIN_VULKAN_H
#define STANDIN_VULKAN_H

#include <stdbool.h>
#include <stddef.h>

/* The exit status of a process that broke a rule or leaked an object. */
#define STANDIN_VULKAN_EXIT_STATUS 70

/* A count for this process so far, or -1 for an unknown name. The names are:
 *   vkQueueSubmit, ...  calls of one of the FALLIBLE_CALLS in driver/calls.h, failed ones too
 *   live_memory         allocations and imports that have not been freed
 *   live_objects        those, and buffers, fences, semaphores and devices
 *   violations          broken rules that no test has taken */
#define STANDIN_VULKAN_COUNT "vkStandinCount"
typedef long long (*standin_vulkan_count_fn)(const char *name);

/* Makes the nth call from now (1 is the next) of an entry point do nothing and give `error`.
 * 0 disarms it. False for a name that cannot fail or an error that is not negative. */
#define STANDIN_VULKAN_FAIL "vkStandinFail"
typedef bool (*standin_vulkan_fail_fn)(const char *name, unsigned nth, int error);

/* For tests that break a rule on purpose: returns the number of violations and forgets them.
 * `last`, which may be NULL, gets the text of the latest. */
#define STANDIN_VULKAN_TAKE_VIOLATIONS "vkStandinTakeViolations"
typedef unsigned (*standin_vulkan_take_violations_fn)(char *last, size_t size);

#endif
