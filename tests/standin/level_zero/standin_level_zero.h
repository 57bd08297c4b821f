/* What tests may ask of the stand-in. Look these up with zeDriverGetExtensionFunctionAddress. */
#ifndef STANDIN_LEVEL_ZERO_H
#define STANDIN_LEVEL_ZERO_H

#include <stddef.h>

/* The exit status of a process that leaked or broke a rule. */
#define STANDIN_LEVEL_ZERO_FAILED 70

/* Makes the next call of a function do nothing and give `error`, a ze_result_t. 0 cancels. */
void standin_level_zero_fail(const char *function, int error);

/* The allocations, imports and other objects that have been made so far. */
size_t standin_level_zero_objects_made(void);

/* The allocations, imports and command lists that are alive now. */
size_t standin_level_zero_live_objects(void);

/* The leaks and broken rules since the last call. Once taken, they do not fail the process. */
size_t standin_level_zero_take_violations(void);

#endif
