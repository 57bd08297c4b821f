/* Seeded random accesses against the plain byte-array model. ZCBUF_TEST_SEED picks another run. */
#include "suite.h"

enum {
    STEPS = 150,
    SIZE = 300,
};

static size_t below(unsigned short state[3], size_t limit)
{
    return (size_t)nrand48(state) % limit;
}

static zcb_use random_use(unsigned short state[3], zcb_buffer *buffer)
{
    zcb_use use = ZCB_USE(buffer, (zcb_access)(ZCB_READ + below(state, 3)));
    size_t shape = below(state, 8);
    if (shape == 0)
        return use;
    use.offset = below(state, SIZE);
    size_t room = SIZE - use.offset;
    use.size = 1 + below(state, shape < 4 ? room : 1 + room / 8);
    if (shape >= 5) {
        use.pitch = use.size + below(state, 30);
        use.rows = 1 + below(state, 1 + (room - use.size) / use.pitch);
    }
    return use;
}

static void random_step(unsigned short state[3], zcb_use use)
{
    void *queue = below(state, 2) ? rig.queue : rig.other_queue;
    switch (below(state, 8)) {
    case 0:
        OK(gpu_begin(queue, &use, 1));
        OK(zcb_gpu_cancel(&use, 1));
        break;
    case 1:
        OK(gpu_begin(queue, &use, 1));
        gpu_work(queue, &use);
        OK(rig.native->end_at_event(queue, &use, 1));
        break;
    case 2:
        is_ready(use);
        break;
    case 3:
    case 4:
        cpu_bracket(use);
        break;
    default:
        gpu_bracket(queue, use);
    }
}

static void run_sequence(zcb_buffer *const *buffers, size_t count)
{
    const char *chosen = getenv("ZCBUF_TEST_SEED");
    unsigned long seed = chosen ? strtoul(chosen, NULL, 10) : 1;
    unsigned short state[3] = {(unsigned short)count, (unsigned short)seed,
                               (unsigned short)(seed >> 16)};
    for (int step = 0; step < STEPS; step++) {
        zcb_use use = random_use(state, buffers[below(state, count)]);
        note("seed %lu, step %d: access %d to %zu rows of %zu bytes at %zu, pitch %zu", seed, step,
             use.access, use.rows, use.size, use.offset, use.pitch);
        random_step(state, use);
    }
    for (size_t i = 0; i < count; i++)
        ON_GPU(buffers[i], ZCB_READ);
}

TEST_EACH(random_accesses_to_allocated_buffers_match_the_model)
{
    zcb_buffer *buffers[] = {FILLED(.size = SIZE),
                             FILLED(.size = SIZE, .flow = ZCB_TO_CPU, .flags = ZCB_UPLOAD_EARLY)};
    run_sequence(buffers, COUNT(buffers));
    for (size_t i = 0; i < COUNT(buffers); i++)
        ON_CPU(buffers[i], ZCB_READ);
}

TEST_EACH(random_accesses_to_wrapped_memory_match_the_model)
{
    uint8_t *memory = pages(SIZE);
    zcb_buffer *buffer = unless_refused(TRY_WRAP(memory, .size = SIZE), "an odd size");
    run_sequence(&buffer, 1);
    release_into(buffer, memory);
}
