#include "agreement.h"

#include <math.h>

static bool strays_from(point ours, point theirs)
{
    return !(hypotf(ours.x - theirs.x, ours.y - theirs.y) <= POINT_TOLERANCE);
}

bool same_points(const point before[POINT_SLOTS], const findings *one, const findings *other,
                 failure *why)
{
    for (size_t i = 0; i < POINT_SLOTS; i++) {
        point ours = one->points[i];
        point theirs = other->points[i];
        if (before[i].x != NOWHERE && strays_from(ours, theirs))
            return fail(why, "point %zu is at (%g, %g) and at (%g, %g)", i, ours.x, ours.y,
                        theirs.x, theirs.y);
    }
    return true;
}

bool agreement_add(agreement *total, const point before[POINT_SLOTS], const findings *gpu,
                   const findings *cpu, failure *why)
{
    unsigned points = 0;
    unsigned strays = 0;
    for (size_t i = 0; i < POINT_SLOTS; i++) {
        if (before[i].x == NOWHERE)
            continue;
        points++;
        strays += strays_from(gpu->points[i], cpu->points[i]);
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
