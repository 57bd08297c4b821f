/* The rival: OpenCV's cvtColor on the CPU. */
#ifndef BENCH_RACE_CPU_WAY_H
#define BENCH_RACE_CPU_WAY_H

#include "bench/way.h"

/* The gray job of `zcbuf bench`, with cvtColor as the judge of what is right. */
void describe_gray_by_opencv(const bench_rig *rig, unsigned lines, job *work);

/* For that job. With `awake`, the threads are woken before the clock starts. NULL when out of
 * memory. */
way *cpu_way_create(unsigned threads, bool awake);

#endif
