/* Which program or library an address of code belongs to. */
#ifndef TRACE_MODULES_H
#define TRACE_MODULES_H

#include <stdbool.h>

#include "tools/trace/record/layout.h"
#include "tools/trace/record/libraries.h"

typedef struct module_range {
    uintptr_t start;
    uintptr_t end;
    uintptr_t bias;
    uint16_t module; /* in the file, or 0 if that is full */
    library_kind kind;
    bool is_tracer;
    uint64_t identity;
    unsigned long long unloads; /* the loader's count when it was last seen */
} module_range;

/* Forgets what has been unloaded, and says whether a known module ever was. Call it unlocked. */
bool modules_forget_unloaded(void);

/* Under the store's lock, and valid as long. NULL if the module is not known yet. */
const module_range *modules_find(uintptr_t address);

/* Asks the loader, so call it unlocked. False if no module has the address, or there is no room. */
bool modules_learn(uintptr_t address);

#endif
