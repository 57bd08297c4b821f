/* The kinds of measurement that the table of workloads can name. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include "bench/trial.h"

bool run_frames(bench_rig *rig, const job *work, bench_result *result);
bool run_sustained(bench_rig *rig, const job *work, bench_result *result);
bool run_paced(bench_rig *rig, const job *work, bench_result *result);
bool run_cold_buffer(bench_rig *rig, const job *work, bench_result *result);
bool run_warm_buffer(bench_rig *rig, const job *work, bench_result *result);
bool run_memory(bench_rig *rig, const job *work, bench_result *result);
bool run_crowd(bench_rig *rig, const job *work, bench_result *result);

/* A copy has no kernel, so its job holds only the size. */
void describe_copy(const bench_rig *rig, unsigned bytes, job *work);
bool run_upload(bench_rig *rig, const job *work, bench_result *result);
bool run_download(bench_rig *rig, const job *work, bench_result *result);

/* Fills the input, works, reads the output and checks it. */
bool measure_frame(way *self, sample *taken);

#endif
