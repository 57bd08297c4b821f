/* Times zcbuf beside hand-written driver code. docs/bench.md has the method. Nothing here prints,
 * and one thread at a time may use it. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <zcbuf/zcbuf.h>

#define BENCH_MAX_FORCED 16
#define BENCH_MAX_ROWS (BENCH_MAX_FORCED + 17)
#define BENCH_MAX_FIGURES 16
#define BENCH_REASON_SIZE 1024
#define BENCH_LEARNING_FRAMES 20

/* Methods for an extra zcbuf row. NULL leaves that side to the chooser. */
typedef struct bench_methods {
    const char *input;
    const char *output;
} bench_methods;

typedef struct bench_options {
    bool quick;    /* small inputs and few frames: exercises everything, measures nothing */
    double effort; /* multiplies the time limits */
    bench_methods forced[BENCH_MAX_FORCED];
    size_t forced_count;
    /* Called between frames. `done` is the stage's part so far, from 0 to 1. */
    void (*progress)(void *context, const char *stage, double done);
    void *context;
} bench_options;

typedef enum bench_role {
    BENCH_ZCBUF,   /* the library, given only the description */
    BENCH_FORCED,  /* the library, told which methods to use */
    BENCH_LEARNED, /* the library, given only the sizes and ZCB_LEARN */
    BENCH_HAND,    /* the driver, used directly */
    BENCH_FLOOR,   /* one stage of the work alone */
} bench_role;

typedef enum bench_outcome {
    BENCH_MEASURED,
    BENCH_SKIPPED, /* a call failed */
    BENCH_WRONG,   /* the output differed from the CPU's */
} bench_outcome;

/* What zcbuf did with one buffer. The method is NULL if there was no such buffer. */
typedef struct bench_choice {
    const char *method;
    zcb_verdict verdict;
    char reason[BENCH_REASON_SIZE];
} bench_choice;

typedef struct bench_row {
    char way[96];
    bench_role role;
    bench_outcome outcome;
    char reason[BENCH_REASON_SIZE]; /* unless measured */
    double median_us;
    double error_us; /* half of the median's 95% confidence interval */
    double cycle_us; /* median, with the CPU's filling and reading */
    double cpu_us;   /* mean, of all threads, while the clock ran */
    size_t samples;
    unsigned groups; /* of the best grid */
    unsigned bands;
    bool transfer_in_fill; /* the input crosses the link as it is written, outside the median */
    bench_choice input, output, temporary;
} bench_row;

typedef enum bench_bound {
    BENCH_NO_TARGET,
    BENCH_AT_MOST,
    BENCH_AT_LEAST,
} bench_bound;

/* A ratio or a count, and its target. */
typedef struct bench_figure {
    const char *name;
    char label[160];
    double value;
    const char *unit; /* "x", "%", " bytes" or "" */
    bench_bound bound;
    double limit;
} bench_figure;

typedef struct bench_result {
    const char *workload;
    char title[160];
    size_t bytes; /* of the input */
    bench_row rows[BENCH_MAX_ROWS];
    size_t row_count;
    bench_figure figures[BENCH_MAX_FIGURES];
    size_t figure_count;
} bench_result;

typedef struct bench_rig bench_rig;
struct job;

typedef struct bench_workload {
    const char *name;
    const char *group;
    void (*describe)(const bench_rig *rig, unsigned size, struct job *work);
    unsigned size; /* its meaning is the job's */
    bool (*run)(bench_rig *rig, const struct job *work, bench_result *result);
    double seconds;     /* for the race; tuning takes up to a third as much again */
    zcb_wait_mode wait; /* that the rig's device is to be opened with */
} bench_workload;

/* NULL past the last. */
const bench_workload *bench_workload_at(size_t index);

/* Why the last call gave NULL or false. */
const char *bench_error(void);

/* Whether there are benchmarks for devices of this API. */
bool bench_knows_api(const char *api);

/* The device and the options must outlive the rig. */
bench_rig *bench_open(zcb_device *device, const bench_options *options);
void bench_close(bench_rig *rig);

/* Why the device has no such work to time, or NULL. */
const char *bench_inapplicable(const bench_rig *rig, const bench_workload *workload);

/* False if the workload could not run at all. What happened to each way is in its row. */
bool bench_run(bench_rig *rig, const bench_workload *workload, bench_result *result);

/* The measured row of that role with the least median, or NULL. */
const bench_row *bench_fastest(const bench_result *result, bench_role role);

/* The fastest hand-written row whose median leaves out no more than this row's does, or NULL. */
const bench_row *bench_rival(const bench_result *result, const bench_row *own);

bool bench_target_met(const bench_figure *figure);

#endif
