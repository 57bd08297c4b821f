#include "engine.h"

enum {
    IN_ORDER = 2, /* a queue flag that older headers lack */
    POLLS_TO_START = 3,
};

ze_result_t engine_set_up(engine *self, const ze_command_queue_desc_t *desc)
{
    self->ordinal = desc->ordinal;
    self->in_order = desc->flags & IN_ORDER;
    self->synchronous = desc->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
    if (desc->ordinal < GROUPS && desc->index == 0)
        return ZE_RESULT_SUCCESS;
    object_free(self);
    return violation("there is no engine %u in queue group %u", desc->index, desc->ordinal);
}

void engine_link(engine *self, const command *step)
{
    command *kept = must_allocate(sizeof *kept);
    *kept = *step;
    kept->engine = self;
    kept->previous = self->last;
    kept->next = NULL;
    *(self->last ? &self->last->next : &self->first) = kept;
    self->last = kept;
}

static void count_use(void *handle, bool begins)
{
    object *used = handle;
    if (used)
        used->uses = begins ? used->uses + 1 : used->uses - 1;
}

static void count_uses(command *step, bool begin)
{
    count_use(step->engine, begin);
    count_use(step->list, begin);
    count_use(step->signal, begin);
    for (uint32_t i = 0; i < step->wait_count; i++)
        count_use(step->waits[i], begin);
    for (size_t i = 0; i < step->operand_count; i++)
        count_use(step->operands[i].memory, begin);
}

ze_result_t engine_submit(engine *self, command step)
{
    TRY(command_resolve(&step, self));
    if (step.signal && (step.signal->set || step.signal->setter))
        return violation("an event or fence is to be signalled again without a reset");
    engine_link(self, &step);
    count_uses(self->last, true);
    if (step.signal) {
        step.signal->setter = self->last;
        announce_signal();
    }
    return ZE_RESULT_SUCCESS;
}

static void complete(engine *self, command *step)
{
    command_run(step);
    for (size_t i = 0; i < step->operand_count; i++) {
        const block *memory = step->operands[i].memory;
        self->holds_writes |=
            step->operands[i].written && (!memory || memory->type != ZE_MEMORY_TYPE_DEVICE);
    }
    if (step->signal) {
        self->holds_writes &= !step->signal->flushes_for_host;
        step->signal->hides_writes = self->holds_writes;
        step->signal->set = true;
        step->signal->setter = NULL;
        announce_signal();
    }
    count_uses(step, false);
    *(step->previous ? &step->previous->next : &self->first) = step->next;
    *(step->next ? &step->next->previous : &self->last) = step->previous;
    free(step);
}

/* What to run now on the way to the target. A barrier with a wait list waits for that alone. */
static command *next_towards(const engine *self, command *target)
{
    command *step = self->first;
    while (!self->in_order && step != target && !step->is_barrier)
        step = step->next;
    return step->is_barrier && !step->wait_count && step->previous ? step->previous : step;
}

/* False if it has to wait for a signal that nobody has queued. Its depth is at most the number of
 * engines. */
static bool run_up_to(command *target) /* NOLINT(misc-no-recursion) */
{
    engine *self = target->engine;
    if (self->running)
        return false;
    self->running = true;
    bool free_to_run = true;
    for (bool reached = false; free_to_run && !reached;) {
        command *step = next_towards(self, target);
        for (uint32_t i = 0; i < step->wait_count && free_to_run; i++) {
            const flag *awaited = step->waits[i];
            free_to_run = awaited->set || (awaited->setter && run_up_to(awaited->setter));
        }
        reached = step == target;
        if (free_to_run)
            complete(self, step);
    }
    self->running = false;
    return free_to_run;
}

static uint64_t deadline_after(uint64_t timeout_ns)
{
    uint64_t now = now_ns();
    return timeout_ns > UINT64_MAX - now ? UINT64_MAX : now + timeout_ns;
}

ze_result_t engine_finish(engine *self, uint64_t timeout_ns)
{
    for (uint64_t deadline = deadline_after(timeout_ns); self->last;) {
        if (!run_up_to(self->last) && !await_signal(deadline))
            return ZE_RESULT_NOT_READY;
    }
    self->holds_writes = false;
    return ZE_RESULT_SUCCESS;
}

ze_result_t flag_wait(flag *self, uint64_t timeout_ns)
{
    if (!self->host_visible)
        return violation("the host looks at an event of a pool that is not host-visible");
    if (!self->set && !timeout_ns && ++self->polls < POLLS_TO_START)
        return ZE_RESULT_NOT_READY;
    for (uint64_t deadline = deadline_after(timeout_ns); !self->set;) {
        if (!(self->setter && run_up_to(self->setter)) && !await_signal(deadline))
            return ZE_RESULT_NOT_READY;
    }
    if (self->hides_writes)
        violation("the host waits for results with an event whose signal scope is not the host");
    return ZE_RESULT_SUCCESS;
}
