/* Several libraries that hold this code may be preloaded together. The first meets the program and
 * the driver for all of them; the others only add their hooks behind its own. */
#ifndef INTERCEPT_CHAIN_H
#define INTERCEPT_CHAIN_H

#include <stdbool.h>

#include "tools/intercept/intercept.h"

/* False if an earlier library does the work for this one. */
bool chain_leads(void);

/* Whether the address is in one of these libraries. */
bool chain_owns(const void *address);

/* The first global definition after this library that is in none of them, or NULL. */
void *chain_symbol_beyond(const char *name);

/* Finds the other libraries, so that chain_install need not call the dynamic linker. */
void chain_prepare(void);

/* Each of these does for the whole chain what its namesake in intercept.h does for one library. */
const cl_icd_dispatch *chain_install(const cl_icd_dispatch *driver);
void *chain_extension(const char *name, void *found);
void chain_uncovered(const char *path);

#endif
