#include "core/timed_round.h"

#include <string.h>

#include "core/buffer.h"
#include "core/error.h"
#include "core/gpu_access.h"
#include "os/clock.h"
#include "util/numbers.h"

/* Uncached memory reads at some tens of MB/s, so the rest is worked out from the start. */
#define LONGEST_READ_NS UINT64_C(2000000)

static zcb_status launch(zcb_track *track, const zcb_use *use, unsigned passes)
{
    zcb_device *device = track->queue.device;
    const zcb_memory *scratch = &track->scratch->region->memory;
    zcb_memory memory = zcb_gpu_block(use->buffer)->region->memory;
    memory.address = use->address;
    bool reads = use->access == ZCB_READ;
    zcb_status status = ZCB_OK;
    pthread_mutex_lock(&device->proof_lock);
    for (unsigned i = 0; i < passes && status == ZCB_OK; i++)
        status = device->backend->probe(&track->queue, reads ? &memory : scratch,
                                        reads ? scratch : &memory, zcb_buffer_size(use->buffer));
    pthread_mutex_unlock(&device->proof_lock);
    return status;
}

static zcb_status run_kernels(zcb_track *track, zcb_use use, unsigned passes)
{
    zcb_queue at_begin = track->queue;
    zcb_queue at_end = track->queue;
    ZCB_TRY(zcb_gpu_prepare(&at_begin, &use, 1));
    zcb_status launched = launch(track, &use, passes);
    zcb_status ended = zcb_gpu_submitted(&at_end, &use, 1);
    return launched == ZCB_OK ? ended : launched;
}

static zcb_status play_input(zcb_track *track, zcb_buffer *buffer, unsigned char value,
                             unsigned passes, double *cpu_ns, double *gpu_ns)
{
    zcb_use use = ZCB_USE(buffer, ZCB_OVERWRITE);
    uint64_t start = zcb_now();
    ZCB_TRY(zcb_cpu_begin(&use));
    uint64_t fill_start = zcb_now();
    memset(use.data, value, zcb_buffer_size(buffer));
    atomic_thread_fence(memory_order_seq_cst); /* drains write-combining buffers */
    *cpu_ns = (double)(zcb_now() - fill_start);
    ZCB_TRY(zcb_cpu_end(&use));
    ZCB_TRY(run_kernels(track, ZCB_USE(buffer, ZCB_READ), passes));
    ZCB_TRY(track->queue.device->backend->finish(&track->queue));
    *gpu_ns = (double)(zcb_now() - start) - *cpu_ns;
    return ZCB_OK;
}

static bool read_all(const unsigned char *data, size_t size, unsigned char value, double *ns)
{
    unsigned char expected[4 * ZCB_KIB];
    memset(expected, value, sizeof expected);
    uint64_t start = zcb_now();
    size_t done = 0;
    bool right = true;
    do {
        size_t stop = zcb_min(size, done + 8 * sizeof expected);
        for (; done < stop; done += sizeof expected)
            right &= memcmp(data + done, expected, sizeof expected) == 0;
    } while (done < size && zcb_now() - start < LONGEST_READ_NS);
    *ns = (double)(zcb_now() - start) * (double)size / (double)done;
    return right && data[size - 1] == value;
}

static zcb_status play_output(zcb_track *track, zcb_buffer *buffer, unsigned char value,
                              double *cpu_ns, double *gpu_ns)
{
    zcb_use use = ZCB_USE(buffer, ZCB_READ);
    uint64_t start = zcb_now();
    ZCB_TRY(run_kernels(track, ZCB_USE(buffer, ZCB_OVERWRITE), 1));
    ZCB_TRY(zcb_cpu_begin(&use));
    *gpu_ns = (double)(zcb_now() - start);
    bool right = read_all(use.data, zcb_buffer_size(buffer), value, cpu_ns);
    ZCB_TRY(zcb_cpu_end(&use));
    ZCB_TRY(track->queue.device->backend->finish(&track->queue));
    return right ? ZCB_OK : ZCB_FAIL(ZCB_ERR_DRIVER, "a timed frame came back with wrong data");
}

/* The kernel complements the input into the scratch memory, and that into the output. */
zcb_status zcb_play_round(zcb_track *track, zcb_buffer_pair pair, double ns[ZCB_LAPS])
{
    unsigned char value = (unsigned char)(++track->rounds_played % 255 + 1);
    double *fill_ns = &ns[ZCB_LAP_CPU_WRITE];
    ZCB_TRY(play_input(track, pair.input, (unsigned char)~value, 1 + ZCB_EXTRA_PASSES, fill_ns,
                       &ns[ZCB_LAP_REUSE]));
    ZCB_TRY(play_input(track, pair.input, value, 1, fill_ns, &ns[ZCB_LAP_INPUT]));
    return play_output(track, pair.output, value, &ns[ZCB_LAP_CPU_READ], &ns[ZCB_LAP_OUTPUT]);
}
