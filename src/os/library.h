/* Opening drivers at run time, and knowing when a fork has broken them. */
#ifndef ZCB_OS_LIBRARY_H
#define ZCB_OS_LIBRARY_H

#include <zcbuf/zcbuf.h>

typedef struct zcb_symbol {
    const char *name;
    size_t offset; /* of the function pointer in the table */
    bool optional;
} zcb_symbol;

/* NULL opens what the process has loaded globally. On failure `why` is the loader's text. */
void *zcb_library_open(const char *file, const char **why);

/* The path of a loaded library whose file name starts so, to be freed. NULL if there is none. */
char *zcb_loaded_library_path(const char *prefix);
zcb_function zcb_library_function(void *library, const char *name);

/* One that the program or a preloaded library exports, or NULL. */
zcb_function zcb_global_function(const char *name);

/* Fills a table of function pointers. Gives the first required name that is missing, or NULL. */
const char *zcb_library_bind(void *library, const zcb_symbol *symbols, size_t count, void *table);

/* A variable's value; NULL if it is unset or empty, or the process runs with raised privileges. */
const char *zcb_environment(const char *name);

/* Call before the first use of a driver. From then on, zcb_forked is true in any forked child.
 * False for want of memory. */
bool zcb_watch_forks(void);
bool zcb_forked(void);

#endif
