/* This process's file, and the locks round it. */
#ifndef TRACE_STORE_H
#define TRACE_STORE_H

#include <stdatomic.h>
#include <stdbool.h>

#include "tools/trace/record/layout.h"

/* Locks the file, which the first call makes. NULL, and not locked, if there can be none. The
 * dynamic loader calls constructors under its own lock, so never call it under this one. */
record_file *store_lock(void);
void store_unlock(void);

/* Stores a count or a mark only after what it vouches for. */
#define STORE_PUBLISH(field, value) (atomic_thread_fence(memory_order_release), (field) = (value))

/* Keeps the environment and the working folder as they are now. */
void store_keep_surroundings(record_file *file);

/* Brackets the use of the loader's and the unwinder's locks, which a child would find taken. */
void store_hold_forks(void);
void store_allow_forks(void);

/* Whether this is a forked child that has noted nothing. */
bool store_is_idle_child(void);

int store_thread_id(void);

#endif
