#include "core/measure.h"

#include <stdlib.h>

#include "core/buffer.h"
#include "core/error.h"
#include "core/timed_round.h"
#include "os/clock.h"
#include "util/numbers.h"

#define SMALL_FRAME (8 * ZCB_KIB)
/* The large frame grows fourfold between these, for as long as the device is quick. */
#define LEAST_LARGE_FRAME (128 * ZCB_KIB)
#define MOST_LARGE_FRAME (8 * ZCB_MIB)
#define QUICK_ROUND_NS 10e6
#define BUDGET_PER_METHOD_NS UINT64_C(250000000)

enum {
    SMALL,
    LARGE,
    SIZES
};

enum {
    LEAST_ROUNDS = 3,
    COLD_ROUNDS = 3
};

typedef struct subject {
    size_t index;
    const zcb_method *method;
    zcb_buffer_pair pairs[SIZES];
    zcb_samples samples[SIZES];
} subject;

typedef struct contest {
    zcb_device *device;
    zcb_track track;
    size_t count;
    subject subjects[ZCB_MAX_METHODS];
} contest;

static zcb_status blame(const subject *one, zcb_status status)
{
    if (status == ZCB_OK)
        return ZCB_OK;
    return ZCB_FAIL_DRIVER(status, zcb_driver_error(), "cannot time %s: %s", one->method->name,
                           zcb_error());
}

static void release_pair(zcb_buffer_pair *pair)
{
    zcb_release(pair->input);
    zcb_release(pair->output);
    *pair = (zcb_buffer_pair){0};
}

static zcb_status allocate_pair(zcb_device *device, subject *one, size_t which, size_t bytes)
{
    zcb_buffer_pair *pair = &one->pairs[which];
    release_pair(pair);
    one->samples[which].bytes = bytes;
    zcb_desc desc =
        *ZCB_DESC(.size = bytes, .flow = ZCB_TO_GPU, .flags = ZCB_ACCEPT_POINTER | ZCB_NO_OVERRIDE,
                  .policy = ZCB_FASTEST, .method = one->method->name);
    ZCB_TRY(zcb_alloc(device, &desc, &pair->input));
    desc.flow = ZCB_TO_CPU;
    return zcb_alloc(device, &desc, &pair->output);
}

/* Gives all methods warm buffers of one size, and says how long the slowest one's kernels took. */
static zcb_status prepare(contest *self, size_t which, size_t bytes, double *slowest_ns)
{
    *slowest_ns = 0;
    for (subject *one = self->subjects; one < self->subjects + self->count; one++) {
        double ns[ZCB_LAPS];
        double quickest = 0;
        ZCB_TRY(blame(one, allocate_pair(self->device, one, which, bytes)));
        for (int round = 0; round < 2; round++) {
            ZCB_TRY(blame(one, zcb_play_round(&self->track, one->pairs[which], ns)));
            double total = 2 * ns[ZCB_LAP_CPU_WRITE] + ns[ZCB_LAP_INPUT] + ns[ZCB_LAP_REUSE] +
                           ns[ZCB_LAP_OUTPUT];
            quickest = !round || total < quickest ? total : quickest;
        }
        *slowest_ns = quickest > *slowest_ns ? quickest : *slowest_ns;
    }
    return ZCB_OK;
}

/* Each method holds two buffers, with two sides at most, and the smaller ones before them. */
static size_t largest_frame(const contest *self)
{
    const zcb_device *device = self->device;
    size_t room = zcb_min(zcb_ram_size() / 4, device->pool.max_bytes) / (8 * self->count);
    room = zcb_min(room, device->largest_allocation / 2);
    return zcb_max(LEAST_LARGE_FRAME, zcb_min(room, MOST_LARGE_FRAME));
}

/* All methods get the same size, so that the caches favour none. */
static zcb_status choose_sizes(contest *self)
{
    double fixed_ns;
    double slowest_ns;
    ZCB_TRY(prepare(self, SMALL, SMALL_FRAME, &fixed_ns));
    size_t bytes = LEAST_LARGE_FRAME;
    do {
        ZCB_TRY(prepare(self, LARGE, bytes, &slowest_ns));
        bytes *= 4;
    } while (bytes <= largest_frame(self) && slowest_ns < fixed_ns + QUICK_ROUND_NS);
    return ZCB_OK;
}

static zcb_status take_samples(contest *self, subject *one)
{
    for (size_t which = 0; which < SIZES; which++) {
        zcb_samples *samples = &one->samples[which];
        double ns[ZCB_LAPS];
        ZCB_TRY(zcb_play_round(&self->track, one->pairs[which], ns));
        for (size_t lap = 0; lap < ZCB_LAPS; lap++)
            samples->ns[lap][samples->rounds] = ns[lap];
        samples->rounds++;
    }
    return ZCB_OK;
}

/* In turns, each round starting with another method, so that drift hits all alike. */
static zcb_status take_turns(contest *self)
{
    uint64_t deadline = zcb_deadline(BUDGET_PER_METHOD_NS * self->count);
    for (size_t round = 0; round < ZCB_MAX_ROUNDS; round++) {
        if (round >= LEAST_ROUNDS && zcb_now() > deadline)
            break;
        for (size_t turn = 0; turn < self->count; turn++) {
            subject *one = &self->subjects[(round + turn) % self->count];
            ZCB_TRY(blame(one, take_samples(self, one)));
        }
    }
    return ZCB_OK;
}

/* Makes such a block again, past the pool. NULL costs nothing. */
static zcb_status add_cold_time(zcb_device *device, const zcb_block *like, size_t bytes, double *ns)
{
    if (!like)
        return ZCB_OK;
    zcb_block *block;
    uint64_t start = zcb_now();
    ZCB_TRY(zcb_block_allocate(device, like->region->method, bytes, &block));
    *ns += (double)(zcb_now() - start);
    zcb_pool_give(device, block, false);
    return ZCB_OK;
}

static zcb_status find_costs(zcb_device *device, subject *one, zcb_costs *costs)
{
    const zcb_placement *place = &one->pairs[LARGE].input->place;
    size_t bytes = one->samples[LARGE].bytes;
    double ns[COLD_ROUNDS] = {0};
    for (size_t round = 0; round < COLD_ROUNDS; round++) {
        ZCB_TRY(add_cold_time(device, place->host, bytes, &ns[round]));
        ZCB_TRY(add_cold_time(device, place->twin, bytes, &ns[round]));
    }
    *costs = zcb_fit_costs(&one->samples[SMALL], &one->samples[LARGE]);
    costs->cold_ns_per_byte = zcb_median(ns, COLD_ROUNDS) / (double)bytes;
    return ZCB_OK;
}

static zcb_status compete(contest *self, zcb_timings *timings)
{
    zcb_device *device = self->device;
    ZCB_TRY(zcb_block_allocate(device, &device->twin, largest_frame(self), &self->track.scratch));
    ZCB_TRY(choose_sizes(self));
    ZCB_TRY(take_turns(self));
    for (subject *one = self->subjects; one < self->subjects + self->count; one++)
        ZCB_TRY(blame(one, find_costs(device, one, &timings->costs[one->index])));
    return ZCB_OK;
}

static size_t idle_bytes(zcb_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    size_t bytes = pool->idle_bytes;
    pthread_mutex_unlock(&pool->lock);
    return bytes;
}

static zcb_status compete_and_tidy(contest *self, zcb_timings *timings)
{
    zcb_device *device = self->device;
    bool pool_was_empty = idle_bytes(&device->pool) == 0;
    ZCB_TRY(device->backend->create_queue(device, &self->track.queue));
    zcb_status status = compete(self, timings);
    zcb_failure failure;
    zcb_keep_failure(&failure, status);
    device->backend->finish(&self->track.queue);
    for (size_t i = 0; i < self->count; i++) {
        release_pair(&self->subjects[i].pairs[SMALL]);
        release_pair(&self->subjects[i].pairs[LARGE]);
    }
    zcb_pool_give(device, self->track.scratch, false);
    device->backend->destroy_queue(&self->track.queue);
    /* Trimming goes by age, and would take what the caller has reserved first. */
    if (pool_was_empty)
        zcb_trim(device, 0);
    return status == ZCB_OK ? ZCB_OK : zcb_restore_failure(&failure);
}

zcb_status zcb_time_methods(zcb_device *device, zcb_timings *timings)
{
    contest *self = calloc(1, sizeof *self);
    if (!self)
        return ZCB_OUT_OF_MEMORY();
    self->device = device;
    for (size_t i = 0; i < device->method_count; i++) {
        if (timings->known[i])
            self->subjects[self->count++] = (subject){.index = i, .method = &device->methods[i]};
    }
    zcb_status status = self->count ? compete_and_tidy(self, timings) : ZCB_OK;
    free(self);
    return status;
}
