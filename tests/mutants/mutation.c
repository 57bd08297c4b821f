#include "mutation.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/experiment.h"
#include "os/descriptors.h"
#include "os/library.h"

static atomic_int running_proofs;

bool is_mutated(const char *mutation)
{
    static atomic_flag announced = ATOMIC_FLAG_INIT;
    const char *chosen = getenv("ZCBUF_TEST_MUTATION");
    if (!chosen || strcmp(chosen, mutation) != 0 || running_proofs)
        return false;
    if (!atomic_flag_test_and_set(&announced))
        fprintf(stderr, "mutation applied: %s\n", mutation);
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
__typeof__(zcb_library_bind) __real_zcb_library_bind, __wrap_zcb_library_bind;
__typeof__(zcb_experiment) __real_zcb_experiment, __wrap_zcb_experiment;
__typeof__(zcb_sync_start) __real_zcb_sync_start, __wrap_zcb_sync_start;
__typeof__(zcb_sync_end) __real_zcb_sync_end, __wrap_zcb_sync_end;

const char *__wrap_zcb_library_bind(void *library, const zcb_symbol *symbols, size_t count,
                                    void *table)
{
    const char *missing = __real_zcb_library_bind(library, symbols, count, table);
#ifdef ZCB_HAVE_CUDA
    mutate_cuda(table);
#endif
#ifdef ZCB_HAVE_OPENCL
    mutate_opencl(table);
#endif
#ifdef ZCB_HAVE_LEVEL_ZERO
    mutate_level_zero(table);
#endif
    return missing;
}

zcb_status __wrap_zcb_experiment(zcb_device *device, const zcb_method *method, zcb_memory_class of,
                                 zcb_verdict stored, zcb_findings *findings)
{
    running_proofs++;
    zcb_status status = __real_zcb_experiment(device, method, of, stored, findings);
    running_proofs--;
    return status;
}

int __wrap_zcb_sync_start(int dma_buf, unsigned direction)
{
    return is_mutated("sync-start") ? 0 : __real_zcb_sync_start(dma_buf, direction);
}

int __wrap_zcb_sync_end(int dma_buf, unsigned direction)
{
    return is_mutated("sync-end") ? 0 : __real_zcb_sync_end(dma_buf, direction);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
