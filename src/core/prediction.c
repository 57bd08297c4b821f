#include "core/prediction.h"

/* The share of the bytes that sparse use is taken to touch. */
#define SPARSE_SHARE (1.0 / 16)

/* Timings of one method move by up to a quarter from run to run. */
#define WINNING_RATIO 0.75
#define WINNING_NS 3000.0

/* Cached memory is all alike to the CPU, and uncached memory is several times slower. A smaller
 * difference is noise, which would drown the GPU's costs where those are the smaller part. */
#define REAL_CPU_RATIO 2.0

typedef struct pass_range {
    double fewest;
    double most;
} pass_range;

static pass_range passes_of(const zcb_need *need)
{
    switch (need->gpu_use) {
    case ZCB_USE_ONCE:
        return (pass_range){1, 1};
    case ZCB_USE_SPARSE:
        return (pass_range){SPARSE_SHARE, SPARSE_SHARE};
    case ZCB_USE_MANY:
        return need->gpu_passes ? (pass_range){need->gpu_passes, need->gpu_passes}
                                : (pass_range){8, 1024};
    default:
        return (pass_range){1, 64};
    }
}

static double cpu_write_ns(const zcb_need *need, const zcb_costs *costs)
{
    bool writes = need->flow == ZCB_TO_GPU || need->flow == ZCB_BOTH_WAYS;
    return writes ? costs->cpu_write_ns_per_byte * (double)need->size : 0;
}

static double cpu_read_ns(const zcb_need *need, const zcb_costs *costs)
{
    bool reads = need->flow != ZCB_GPU_ONLY && !zcb_cpu_only_fills(need);
    return reads ? costs->cpu_read_ns_per_byte * (double)need->size : 0;
}

/* Copies and cache upkeep cover the whole buffer, however little of it kernels touch. */
static double sparse_crossing(const zcb_method *method, double once, double pass)
{
    bool whole = method->to_cpu || method->traits & (ZCB_TRAIT_MIRROR | ZCB_TRAIT_UPKEEP_AT_FLUSH);
    double fixed_part = whole && once > pass ? once - pass : 0;
    return fixed_part + (once - fixed_part) * SPARSE_SHARE;
}

static double gpu_ns(const zcb_need *need, const zcb_method *method, const zcb_costs *costs,
                     double passes)
{
    double pass = costs->gpu_pass_ns_per_byte;
    if (need->flow == ZCB_GPU_ONLY)
        return costs->fixed_ns + passes * pass * (double)need->size;
    double in = need->flow == ZCB_TO_CPU ? 0 : costs->gpu_read_ns_per_byte;
    double out = need->flow == ZCB_TO_GPU ? 0 : costs->gpu_write_ns_per_byte;
    double per_byte = passes < 1
                          ? sparse_crossing(method, in, pass) + sparse_crossing(method, out, pass)
                          : in + out + (passes - 1) * pass;
    return costs->fixed_ns + per_byte * (double)need->size;
}

double zcb_predict(const zcb_need *need, const zcb_method *method, const zcb_costs *costs)
{
    return cpu_write_ns(need, costs) + cpu_read_ns(need, costs) +
           gpu_ns(need, method, costs, passes_of(need).fewest);
}

typedef struct duel {
    double challenger;
    double holder;
} duel;

static void add_if_real(duel *sums, double challenger, double holder)
{
    if (challenger > REAL_CPU_RATIO * holder || holder > REAL_CPU_RATIO * challenger) {
        sums->challenger += challenger;
        sums->holder += holder;
    }
}

static bool wins(duel cpu, double doubt, double challenger_gpu, double holder_gpu)
{
    double challenger = (cpu.challenger + challenger_gpu) * doubt;
    double holder = cpu.holder + holder_gpu;
    return challenger < WINNING_RATIO * holder && challenger + WINNING_NS < holder;
}

bool zcb_clearly_faster(const zcb_need *need, const zcb_method *methods, size_t challenger,
                        size_t holder)
{
    const zcb_costs *theirs = &need->timings->costs[challenger];
    const zcb_costs *held = &need->timings->costs[holder];
    duel cpu = {0};
    add_if_real(&cpu, cpu_write_ns(need, theirs), cpu_write_ns(need, held));
    add_if_real(&cpu, cpu_read_ns(need, theirs), cpu_read_ns(need, held));
    double doubt = (1 + theirs->spread) * (1 + held->spread);
    pass_range passes = passes_of(need);
    return wins(cpu, doubt, gpu_ns(need, &methods[challenger], theirs, passes.fewest),
                gpu_ns(need, &methods[holder], held, passes.fewest)) &&
           wins(cpu, doubt, gpu_ns(need, &methods[challenger], theirs, passes.most),
                gpu_ns(need, &methods[holder], held, passes.most));
}
