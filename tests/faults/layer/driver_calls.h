/* What each driver call does when it fails. */
#ifndef FAULTS_LAYER_DRIVER_CALLS_H
#define FAULTS_LAYER_DRIVER_CALLS_H

#include "plan.h"

typedef struct driver_call {
    call_kind kind;
    const int *errors; /* by fault_mode */
    bool gives_object; /* so NULL if it fails */
    unsigned code_at;  /* for those: the argument that takes the error, counting from 1; or 0 */
    unsigned name_at;  /* likewise for the name, in one that looks up other calls */
    bool waits;
    bool never_lasts; /* for it would mean that the context is gone, with all that was in it */
} driver_call;

/* False for a call that gives something back or has no way to fail, and for what is no call. */
bool describe_driver_call(const char *name, driver_call *call);

#endif
