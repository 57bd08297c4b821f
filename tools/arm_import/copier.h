/* The thread that does all upkeep. A copy starts only when it is due, never in a queue ahead of
 * time: a driver may read a queued write's source before the commands ahead of it have run. */
#ifndef ARM_IMPORT_COPIER_H
#define ARM_IMPORT_COPIER_H

#include "tools/arm_import/upkeep.h"

/* Once `due` has completed, runs the step on each handle that needs it, and then sets the user
 * event `done`. It sets that also if it fails. The caller keeps its references. */
cl_int copier_schedule(cl_event due, upkeep_step *step, const cl_mem *handles, size_t count,
                       cl_event done);

#endif
