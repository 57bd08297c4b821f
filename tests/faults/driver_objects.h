#ifndef FAULTS_DRIVER_OBJECTS_H
#define FAULTS_DRIVER_OBJECTS_H

/* The allocations, pins, imports, events and so on that a stand-in has now. 0 on a real driver. */
long live_driver_objects(void);

#endif
