/* Each part of the library takes over the calls that it needs. */
#ifndef ARM_IMPORT_HOOKS_H
#define ARM_IMPORT_HOOKS_H

#include "tools/intercept/intercept.h"

/* A function that the driver lacks stays missing. */
#define HOOK(hooks, name, function) ((hooks)->name = (hooks)->name ? (function) : NULL)

void extensions_install(cl_icd_dispatch *hooks);
void views_install(cl_icd_dispatch *hooks);
void bans_install(cl_icd_dispatch *hooks);
void kernels_install(cl_icd_dispatch *hooks);
void events_install(cl_icd_dispatch *hooks);

#endif
