/* The program gets a marker's event for its kernel, since that completes once the bytes are back.
 */
#ifndef ARM_IMPORT_EVENTS_H
#define ARM_IMPORT_EVENTS_H

#include "tools/intercept/intercept.h"

/* Makes the marker give the kernel's type and times, for as long as the program has it. */
void events_stand_for(cl_event marker, cl_event kernel);

#endif
