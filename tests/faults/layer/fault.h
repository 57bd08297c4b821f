/* The library's own objects, linked with a layer that makes their calls to libc and to the driver
 * fail. A round is one run of a scenario. In each, the first call that has never failed does. */
#ifndef FAULTS_LAYER_FAULT_H
#define FAULTS_LAYER_FAULT_H

#include <stdbool.h>
#include <stddef.h>

typedef enum fault_mode {
    FAULT_ONCE,    /* one call fails; a driver says that it lacks memory */
    FAULT_LASTING, /* so do its like until zcbuf returns; a driver gives its catch-all */
    FAULT_LOST,    /* the device is lost at that call, for the rest of the round */
    FAULT_MODES
} fault_mode;

typedef struct fault_report {
    const char *call;  /* that failed first in this round, or NULL */
    const char *cause; /* words, one of which a clear message about it has */
    size_t place;      /* where it returns to, as an offset into the library's file */
    unsigned failures;
} fault_report;

/* By default a call counts as having failed if any did that came the same way through the library.
 * With this set, or with ZCBUF_TEST_FAULTS=all, it must be the very same call of the same sweep. */
void fault_be_thorough(bool thorough);

/* `only` is NULL, or the names of the calls that may fail. */
void fault_start_sweep(fault_mode mode, const char *only);
void fault_start_round(void);

/* Calls fail only between these. The scope of a lost device is the whole round. */
void fault_arm(void);
void fault_disarm(void);

fault_report fault_so_far(void);

/* Has this called at each round's first failure, so that a crash can be blamed on it. */
void fault_announce_to(void (*listener)(void));

/* Loses the device now. */
void fault_lose_device(void);

/* What the library has taken from libc, and not given back. */
typedef struct fault_holdings {
    long blocks;
    long mapped_bytes;
    long threads;
} fault_holdings;

fault_holdings fault_held(void);

/* Proofs are slow, so each runs once with no fault and is then replayed, unless this is set. */
void fault_run_proofs(bool run);

#endif
