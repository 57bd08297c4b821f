/* Plays a scenario again and again, with another of the library's calls failing each time. */
#ifndef FAULTS_SWEEP_H
#define FAULTS_SWEEP_H

#include <string.h>

#include "layer/fault.h"
#include "tests/common/buffers.h"
#include "tests/common/pattern.h"
#include "tests/common/rig.h"

typedef void scenario(void);

/* Goes on in each mode until a round meets no call that has yet to fail. After each round all must
 * have been given back. Gives the number of rounds in which a call failed. */
unsigned sweep(scenario *play);

/* The same, where even calls that have failed in other circumstances have to. */
unsigned sweep_thoroughly(scenario *play);

/* A sweep under the default policy and with each method, of those that can meet the flags. */
void sweep_methods(scenario *play, uint32_t flags, bool wrapping);

/* A new device on the rig's context, which is closed after the round. */
zcb_device *new_device(zcb_wait_mode wait);

/* Otherwise their findings are replayed, and no call of theirs fails. */
void run_proofs_in_this_round(void);

/* Whether the fault is one after which a buffer may have failed, and whether a device is lost. */
bool bytes_may_be_lost(void);
bool device_is_lost(void);

bool names_fault(const char *message);

/* Makes a call in which the fault may strike. An error must come from the fault, and name it. */
#define ATTEMPT(call) (before_attempt(__FILE__, __LINE__), after_attempt((call), #call))

/* The same, and after an error makes the call again, which must then work. False if it could not,
 * because bytes or the device are lost. */
#define INSIST(call) (ATTEMPT(call) == ZCB_OK ? true : recovered((call), #call))

/* For a call that gives no status. */
#define ATTEMPT_VOID(call) ((void)ATTEMPT(((call), ZCB_OK)))

void before_attempt(const char *file, int line);
zcb_status after_attempt(zcb_status status, const char *call);
bool recovered(zcb_status status, const char *call);

#endif
