/* Compiles only while each row of a release's abi.inc holds. Additions pass.
 *
 * abidiff is not used: told to allow appended fields, it also passes a struct whose old fields have
 * changed places. Nor does it see macros, or the flags, whose enums no function names. */
#include "headers.h"

#define HOLDS(condition, what) _Static_assert(condition, "the ABI has changed: " what);
#define IS(expression, ...) __builtin_types_compatible_p(__typeof__(expression), __VA_ARGS__)

#define FUNCTION(name, ...) HOLDS(IS(name, __VA_ARGS__), #name)
#define TYPE(name, ...) HOLDS(IS(name, __VA_ARGS__), #name)
#define VALUE(name, value) HOLDS((name) == (value), #name)
#define TEXT(name, text) HOLDS(__builtin_strcmp(name, text) == 0, #name)
#define FIXED_SIZE(type, size) HOLDS(sizeof(type) == (size), "the size of " #type)
#define GROWS(type, size) HOLDS(sizeof(type) >= (size), "the size of " #type)
#define LIBRARY_MADE(type, size) GROWS(type, size)
#define FIELD(type, name, offset, ...)                                                             \
    HOLDS(offsetof(type, name) == (offset) && IS((type){0}.name, __VA_ARGS__), #type "." #name)

#include "abi.inc"
