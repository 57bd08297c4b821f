/* The calls into OpenCV, for C. */
#ifndef BENCH_RACE_OPENCV_H
#define BENCH_RACE_OPENCV_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

const char *opencv_version(void);

/* How many threads OpenCV would use if left alone. */
unsigned opencv_default_threads(void);

void opencv_use_threads(unsigned count);

/* Has the worker threads just finish a job, as they would have in a chain of OpenCV calls. */
void opencv_wake_threads(void);

/* cvtColor, between tightly packed images. */
void opencv_gray(const void *bgr, void *gray, uint32_t width, uint32_t height);

#ifdef __cplusplus
}
#endif

#endif
