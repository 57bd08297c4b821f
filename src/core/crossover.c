#include "core/crossover.h"

#include "util/numbers.h"

/* The costs were fitted on far smaller buffers, and no frame is this large. */
#define BEYOND_ANY_FRAME (1024 * ZCB_MIB)

static double excess(double cost, double over)
{
    return cost > over ? cost - over : 0;
}

size_t zcb_crossover(const zcb_costs *input, const zcb_costs *output, const zcb_costs *plain)
{
    double cpu_per_byte = plain->cpu_read_ns_per_byte + plain->cpu_write_ns_per_byte;
    /* The CPU makes the input and reads the output either way; only what that costs extra counts.
     */
    double gpu_per_byte = input->gpu_read_ns_per_byte + output->gpu_write_ns_per_byte +
                          excess(input->cpu_write_ns_per_byte, plain->cpu_write_ns_per_byte) +
                          excess(output->cpu_read_ns_per_byte, plain->cpu_read_ns_per_byte);
    double fixed = output->fixed_ns + excess(input->fixed_ns, output->fixed_ns);
    double saved_per_byte = cpu_per_byte - gpu_per_byte;
    if (saved_per_byte * (double)BEYOND_ANY_FRAME <= fixed)
        return SIZE_MAX;
    return zcb_max((size_t)(fixed / saved_per_byte), 1);
}
