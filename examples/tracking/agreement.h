/* How closely a GPU's findings follow the CPU's. */
#ifndef TRACKING_AGREEMENT_H
#define TRACKING_AGREEMENT_H

#include <stdint.h>

#include "examples/video/failure.h"
#include "findings.h"

/* OpenCV's two trackers differ in their arithmetic and at the image's edges, and a point that is
 * being covered up has no right answer. So a few points may stray, but no score may. */
#define POINT_TOLERANCE 0.25
#define STRAYS_ALLOWED_PERCENT 10
#define SCORE_TOLERANCE 0.02

typedef struct agreement {
    uint64_t frames, points, strays;
    double worst_score_error;
} agreement;

/* Adds a frame to the totals. `before` are the points that both ways were given. False if the
 * frame is out of tolerance. */
bool agreement_add(agreement *total, const point before[POINT_SLOTS], const findings *gpu,
                   const findings *cpu, failure *why);

/* For two ways that ran the same kernels, where no point may stray. */
bool same_points(const point before[POINT_SLOTS], const findings *one, const findings *other,
                 failure *why);

#endif
