/* A build of the library that leaves out one kind of driver call, which ZCBUF_TEST_MUTATION names.
 * Only the library's own table of calls is changed, so the suite still reaches the true driver. */
#ifndef MUTANTS_MUTATION_H
#define MUTANTS_MUTATION_H

#include <stdbool.h>

/* Whether to leave this call out. Proofs are spared, or they would steer round the fault. */
bool is_mutated(const char *mutation);

/* Each is given a freshly bound table, and changes it if it is its API's. */
void mutate_cuda(void *table);
void mutate_level_zero(void *table);
void mutate_opencl(void *table);

#endif
