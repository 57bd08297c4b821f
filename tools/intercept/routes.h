/* The three ways in which a call reaches us, and the OpenCL library that they lead to. */
#ifndef INTERCEPT_ROUTES_H
#define INTERCEPT_ROUTES_H

#include <stdatomic.h>
#include <stdbool.h>

#include "tools/intercept/intercept.h"

/* Every OpenCL library has this function, and its address stands for the library. The wrappers that
 * frameworks define for the calls they use leave it out, and so count as part of the program. */
#define LANDMARK "clEnqueueNativeKernel"

/* In the order in which one call can pass through them. */
typedef enum route {
    NO_ROUTE,
    LINKED,
    LOOKED_UP,
    LAYERED,
    ROUTE_COUNT
} route;

/* Where each route would have led without us. A table may be read once its route is open. */
extern cl_icd_dispatch routes_onward[ROUTE_COUNT];
extern atomic_bool routes_open[ROUTE_COUNT];
extern const cl_icd_dispatch *routes_hooks;

/* Plug-ins link different libraries, and our symbols have to serve them all. */
extern atomic_bool routes_depend_on_caller;

/* Calls no function, so that it is safe while a sanitizer starts. */
static inline bool routes_is_opencl_name(const char *name)
{
    return name[0] == 'c' && name[1] == 'l' && name[2] >= 'A' && name[2] <= 'Z';
}

/* NULL if the table has no such entry. */
void *routes_entry(const cl_icd_dispatch *table, const char *name);

/* What a reference from `caller` would have been bound to without us. `caller` may be NULL. */
void *routes_linked_symbol(const char *name, const void *caller);

/* Each gives false if calls by that route are to go straight to their library. */
bool routes_open_linked(const void *caller);
bool routes_open_looked_up(const void *landmark);
bool routes_open_layered(const void *loader, const cl_icd_dispatch *onward);

/* Whether the address is in the library that we stand before. */
bool routes_lead_to(const void *address);

/* A loader is starting its drivers, though no call of ours led there. */
void routes_note_stray_loader(const void *loader);

/* From entries.c. */
extern const cl_icd_dispatch entries_looked_up, entries_layered, entries_onward;
bool entries_in_call(void);

#endif
