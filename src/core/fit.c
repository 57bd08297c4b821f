#include "core/fit.h"

#include <stdlib.h>

typedef struct line {
    double fixed;
    double per_byte;
} line;

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double zcb_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static line fit(zcb_samples *small, zcb_samples *large, zcb_lap lap)
{
    double low = zcb_median(small->ns[lap], small->rounds);
    double high = zcb_median(large->ns[lap], large->rounds);
    if (high <= low)
        return (line){high, 0};
    double per_byte = (high - low) / (double)(large->bytes - small->bytes);
    double fixed = low - per_byte * (double)small->bytes;
    return fixed < 0 ? (line){0, high / (double)large->bytes} : (line){fixed, per_byte};
}

/* Half the distance between the quartiles, over the median, for the least steady kind of frame. */
static double spread_of(zcb_samples *samples)
{
    double widest = 0;
    size_t quarter = samples->rounds / 4;
    for (size_t lap = ZCB_LAP_INPUT; lap < ZCB_LAPS; lap++) {
        double *sorted = samples->ns[lap];
        double median = zcb_median(sorted, samples->rounds);
        double half_range = (sorted[samples->rounds - 1 - quarter] - sorted[quarter]) / 2;
        if (median > 0 && half_range > widest * median)
            widest = half_range / median;
    }
    return widest;
}

zcb_costs zcb_fit_costs(zcb_samples *small, zcb_samples *large)
{
    line input = fit(small, large, ZCB_LAP_INPUT);
    line output = fit(small, large, ZCB_LAP_OUTPUT);
    double extra = fit(small, large, ZCB_LAP_REUSE).per_byte - input.per_byte;
    return (zcb_costs){
        .fixed_ns = (input.fixed + output.fixed) / 2,
        .cpu_write_ns_per_byte = fit(small, large, ZCB_LAP_CPU_WRITE).per_byte,
        .cpu_read_ns_per_byte = fit(small, large, ZCB_LAP_CPU_READ).per_byte,
        .gpu_read_ns_per_byte = input.per_byte,
        .gpu_write_ns_per_byte = output.per_byte,
        .gpu_pass_ns_per_byte = extra > 0 ? extra / ZCB_EXTRA_PASSES : 0,
        .spread = (spread_of(small) + spread_of(large)) / 2,
    };
}
