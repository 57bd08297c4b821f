/* Decides which of the library's calls fail. */
#ifndef FAULTS_LAYER_PLAN_H
#define FAULTS_LAYER_PLAN_H

#include "fault.h"

typedef enum call_kind {
    CALL_HEAP,
    CALL_SYSTEM,
    CALL_LOOK_UP, /* which the tests have the library make too, so it fails only if named */
    CALL_DRIVER,
    CALL_DRIVER_ALIVE, /* one that a lost device still answers */
} call_kind;

typedef struct call_site {
    const char *name;
    call_kind kind;
    const char *cause;
    const void *caller;
    const void *frame;
    bool never_lasts;
} call_site;

#define SITE(name, kind, cause)                                                                    \
    (&(call_site){name, kind, cause, __builtin_return_address(0), __builtin_frame_address(0),      \
                  false})

bool plan_fails(const call_site *site);
fault_mode plan_mode(void);

/* These nest. */
void plan_pause(void);
void plan_resume(void);

#endif
