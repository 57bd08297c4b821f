/* Notices when registered memory is unmapped or replaced. The first and last pages are locked with
 * mlock; a new mapping at the same address is not, and msync tells the two apart. */
#ifndef STANDIN_CUDA_WITNESS_H
#define STANDIN_CUDA_WITNESS_H

#include "region.h"

void witness_place(region *registration);
bool witness_saw_replacement(const region *registration);

/* For a registration that is no longer among the live objects. */
void witness_remove(const region *registration);

#endif
