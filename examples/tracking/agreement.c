#include "agreement.h"

#include <math.h>

bool agreement_add(agreement *total, const point before[POINT_SLOTS], const findings *gpu,
                   const findings *cpu, failure *why)
{
    unsigned points = 0;
    unsigned strays = 0;
    for (size_t i = 0; i < POINT_SLOTS; i++) {
        if (before[i].x == NOWHERE)
            continue;
        point ours = gpu->points[i];
        point theirs = cpu->points[i];
        points++;
        strays += !(hypotf(ours.x - theirs.x, ours.y - theirs.y) <= POINT_TOLERANCE);
    }
    total->frames++;
    total->points += points;
    total->strays += strays;

    for (size_t i = 0; i < cpu->windows; i++) {
        double error = fabsf(gpu->scores[i] - cpu->scores[i]);
        if (!(error <= SCORE_TOLERANCE))
            return fail(why, "window %zu scores %g, but %g on the CPU", i, gpu->scores[i],
                        cpu->scores[i]);
        total->worst_score_error = fmax(total->worst_score_error, error);
    }
    unsigned allowed = (points * STRAYS_ALLOWED_PERCENT + 99) / 100;
    return strays <= allowed || fail(why, "%u of %u points are over %g pixels from the CPU's",
                                     strays, points, POINT_TOLERANCE);
}
