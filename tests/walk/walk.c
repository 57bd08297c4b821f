#include "walker.h"

#include "tests/common/buffers.h"
#include "tests/common/ledger.h"
#include "tests/common/rig.h"
#include "tests/common/witness.h"

#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t setting(const char *name, uint64_t usual)
{
    const char *text = getenv(name);
    if (!text)
        return usual;
    char *end = NULL;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end || errno)
        FAIL("%s is '%s', which is no whole number", name, text);
    return value;
}

static uint64_t mixed_with(uint64_t seed, const char *text)
{
    for (; text && *text; text++)
        seed = (seed * 131 + (unsigned char)*text) % 999983;
    return seed;
}

walk_plan walk_plan_of(size_t usual_steps)
{
    uint64_t usual_seed = mixed_with(mixed_with(0, getenv("ZCBUF_TEST_RUNTIME")), configured.name);
    return (walk_plan){.device = rig.device,
                       .seed = setting("ZCBUF_TEST_SEED", usual_seed),
                       .steps = (size_t)setting("ZCBUF_TEST_STEPS", usual_steps)};
}

static bool has_queue(const walk_plan *plan, const void *queue)
{
    for (size_t i = 0; i < plan->queue_count; i++)
        if (is_same_queue(plan->queues[i], queue))
            return true;
    return false;
}

static void add_queue(walk_plan *plan, void *queue, bool out_of_order)
{
    CHECK(plan->queue_count < WALK_MOST_QUEUES);
    witness_open(queue);
    defer(witness_close, queue);
    plan->out_of_order[plan->queue_count] = out_of_order;
    plan->queues[plan->queue_count++] = queue;
}

void walk_add_queue(walk_plan *plan)
{
    /* Vulkan's come round in turn, and the steps must not depend on which tests ran before. */
    void *queue = foreign_queue(rig.context);
    for (size_t i = 0; i < plan->queue_count && has_queue(plan, queue); i++)
        queue = foreign_queue(rig.context);
    add_queue(plan, queue, false);
}

bool walk_add_out_of_order_queue(walk_plan *plan)
{
    void *queue = out_of_order_queue();
    if (queue)
        add_queue(plan, queue, true);
    return queue != NULL;
}

void tell(const walker *self, const char *format, ...)
{
    char text[TEXT_SIZE];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    note("seed %" PRIu64 ", step %zu: %s", self->plan->seed, self->step, text);
    if (self->tracing)
        report("seed %" PRIu64 ", step %zu: %s\n", self->plan->seed, self->step, text);
    /* A race shows only if another thread has run since this one last took any lock. */
    if (self->plan->among_threads)
        sched_yield();
}

void *random_queue(walker *self)
{
    return self->plan->queues[below(&self->rolls, self->plan->queue_count)];
}

static void step_finish_queue(walker *self)
{
    size_t queue = below(&self->rolls, self->plan->queue_count);
    tell(self, "finish queue %zu", queue);
    witness_check_queue(self->plan->queues[queue]);
}

static const struct {
    void (*take)(walker *self);
    size_t percent;
} kinds_of_step[] = {
    {step_on_host, 30}, {step_on_gpu, 30},   {step_end, 23},       {step_frames, 2},
    {step_release, 6},  {step_tend_pool, 4}, {step_look_round, 4}, {step_finish_queue, 1},
};

static void take_step(walker *self)
{
    if (self->plan->max_bytes && one_in(&self->rolls, 8))
        step_hoard(self);
    size_t roll = below(&self->rolls, 100);
    size_t kind = 0;
    while (roll >= kinds_of_step[kind].percent)
        roll -= kinds_of_step[kind++].percent;
    kinds_of_step[kind].take(self);
    if (self->plan->max_bytes)
        check_cap(self);
    if (rig.native->take_violations())
        FAIL("the stand-in driver saw a rule broken, and has printed which");
}

static void wind_up(walker *self)
{
    while (self->open_count)
        step_end(self);
    for (slot *place = self->slots; place < self->slots + OWN_SLOTS; place++)
        if (place->buffer)
            give_up(self, place);
    drop_hoard(self);
    tell(self, "collect, and finish the queues");
    OK(zcb_collect(self->plan->device, ZCB_FOREVER));
    CHECK(self->plots == 0);
    for (size_t i = 0; i < self->plan->queue_count; i++)
        witness_check_queue(self->plan->queues[i]);
}

void walk(const walk_plan *plan)
{
    walker self = {.plan = plan, .rolls = {plan->seed}, .tracing = getenv("ZCBUF_TEST_TRACE")};
    for (size_t i = 0; i < plan->loan_count; i++) {
        slot *place = &self.slots[OWN_SLOTS + i];
        *place = (slot){.buffer = plan->loans[i].buffer,
                        .loan = &plan->loans[i],
                        .shared = plan->among_threads,
                        .writable_pages = true};
        place->desc.flags = info_of(place->buffer).flags;
    }
    for (self.step = 1; self.step <= plan->steps; self.step++) {
        keep_alive();
        witness_name_step(self.step);
        take_step(&self);
    }
    wind_up(&self);
    witness_name_step(0);
}
