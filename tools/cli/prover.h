/* Tries, once a traced program has ended, whether its drivers share the memory that it used. Each
 * device gets a child process, since a driver may crash or hang. */
#ifndef CLI_PROVER_H
#define CLI_PROVER_H

#include "tools/trace/run.h"

/* Fills in the sites' proofs and the devices' sharing methods. False if memory ran out. */
bool prove_run(trace_run *run, double limit_seconds);

/* The child is `zcbuf trace --prove-in-child API NAME DRIVER QUESTIONS`. The last is a JSON array
 * of [method, address alignment, size alignment], with 0 for both if the driver allocates. It sends
 * {"answers": [in the same order], "sharing_method": once known, "error": if it could not go on}.
 */
#define PROVER_OPTION "--prove-in-child"
int prove_in_child(int argc, char **argv);

/* The process's environment without our libraries, and without what overrides zcbuf's choices.
 * NULL if memory ran out. */
char **prover_environment(const trace_process *process);
void prover_environment_free(char **environment);

#endif
