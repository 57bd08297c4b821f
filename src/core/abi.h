/* Structs that start with their size, from callers built against an older or a newer header.
 * `type` is the name of one in abi.c's table, and a size below its first release's is refused. */
#ifndef ZCB_CORE_ABI_H
#define ZCB_CORE_ABI_H

#include <zcbuf/zcbuf.h>

/* Fields that the caller's version lacks become zero, as do all if `theirs` is NULL. */
zcb_status zcb_read_struct(void *ours, size_t our_size, const void *theirs, const char *type);

/* Fields that our version lacks become zero. */
zcb_status zcb_write_struct(void *theirs, const void *ours, size_t our_size, const char *type);

#endif
