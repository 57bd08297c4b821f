/* One job on one device: its inputs, the right answers, and the ways that compete at it. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "bench/way.h"

/* Each way's frames take these in turn, so that bytes left from the frame before are caught. */
#define SCENES 2

typedef struct sample {
    double span_us;
    double cycle_us;
    double cpu_us;
} sample;

typedef struct trial {
    bench_rig *rig;
    const job *work;
    bench_result *result;
    bool (*measure)(way *self, sample *taken);

    runner_kernel *kernel;
    unsigned group_size;
    void *inputs[SCENES];
    void *answers[SCENES];
    void *received;          /* the CPU reads each output into this */
    double least_copying_us; /* for any way's filling and reading; 0 until known */

    way *ways[BENCH_MAX_ROWS]; /* by row; NULL once a way has dropped out */
} trial;

/* The caller sets the first four members and zeroes the rest, and closes it even after a failure.
 */
bool trial_open(trial *self);

/* Puts the measurements in the rows, and frees the ways. */
void trial_close(trial *self);

/* Adds a row, and gets the way's buffers. A way that cannot get them is reported in its row. */
void trial_enter(trial *self, way *entrant, bench_role role, const char *name);

/* Enters zcbuf, the forced methods, and the driver's recipes for these FOR_ workloads. */
void trial_enter_all(trial *self, unsigned workloads);

/* After tuning: enters zcbuf with ZCB_LEARN, on the described row's grid, and runs the frames that
 * it is given to learn in. Its row has the choices that it had made by then. */
void trial_enter_learner(trial *self);

/* One frame of a row's way. On failure the way drops out, and its row says why. */
bool trial_measure(trial *self, size_t row, sample *taken);

/* Compares what was received with the answer for the way's scene, and moves on to the next. */
bool trial_check(way *self);

#endif
