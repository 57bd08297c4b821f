/* What is found in one frame, by whichever way. */
#ifndef TRACKING_FINDINGS_H
#define TRACKING_FINDINGS_H

#include <stddef.h>

/* Their number is fixed, so that OpenCV never builds a kernel for a new size in mid-video. */
#define POINT_SLOTS 500

/* The people detector's window, and the step from one to the next, in pixels. */
#define WINDOW_WIDTH 64
#define WINDOW_HEIGHT 128
#define WINDOW_STEP 8

/* Laid out as a CV_32FC2. */
typedef struct point {
    float x, y;
} point;

/* Both coordinates of an empty slot or a lost point. The tracker gives up on it at once. */
#define NOWHERE (-1000.0F)

typedef struct findings {
    point points[POINT_SLOTS]; /* where the points of the frame before have gone */
    float *scores;             /* for each window, row by row; above 0 it holds a person */
    size_t windows;
} findings;

#endif
