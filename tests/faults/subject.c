#include "subject.h"

#include <stdlib.h>

static bool succeeded(subject *self, bool worked)
{
    self->lost |= !worked;
    return worked;
}

void let_go(subject *self)
{
    zcb_buffer *buffer = self->buffer;
    self->buffer = NULL;
    if (!buffer || self->borrowed)
        return;
    size_t size = zcb_buffer_size(buffer);
    zcb_status status = ATTEMPT(zcb_release(buffer));
    /* Any other status would say that the buffer is still there. */
    if (status != ZCB_OK && (status != ZCB_ERR_DRIVER || !(bytes_may_be_lost() || self->lost)))
        FAIL("the release gave %s: %s", zcb_status_name(status), zcb_error());
    if (status == ZCB_OK && self->home && !self->lost)
        check_bytes(self->home, self->model, size, "the memory after its release", 0);
}

static void destroy(void *self)
{
    let_go(self);
    free(self);
}

subject *new_subject(const uint8_t *home)
{
    subject *self = calloc(1, sizeof *self);
    CHECK(self);
    self->home = home;
    if (home)
        memcpy(self->model, home, SUBJECT_BYTES);
    defer(destroy, self);
    return self;
}

subject *allocated(zcb_device *device, zcb_desc *desc)
{
    subject *self = new_subject(NULL);
    succeeded(self, INSIST(zcb_alloc(device, desc, &self->buffer)));
    return self;
}

subject *wrapped(zcb_device *device, const uint8_t *data, zcb_desc *desc)
{
    subject *self = new_subject(data);
    succeeded(self, INSIST(zcb_wrap(device, data, desc, &self->buffer)));
    return self;
}

static zcb_use completed(zcb_use use, const subject *self)
{
    use.size = use.size ? use.size : zcb_buffer_size(self->buffer);
    use.rows = use.rows ? use.rows : 1;
    return use;
}

void on_cpu(subject *self, zcb_use use)
{
    use.buffer = self->buffer;
    if (self->lost || !succeeded(self, INSIST(zcb_cpu_begin(&use))))
        return;
    zcb_use area = completed(use, self);
    for (size_t row = 0; row < area.rows; row++) {
        uint8_t *data = (uint8_t *)use.data + row * area.pitch;
        size_t at = area.offset + row * area.pitch;
        if (use.access != ZCB_OVERWRITE)
            check_bytes(data, self->model + at, area.size, "what the CPU read", at);
        if (use.access != ZCB_READ) {
            pattern_fill(self->model + at, area.size);
            memcpy(data, self->model + at, area.size);
        }
    }
    ATTEMPT(zcb_cpu_end(&use));
    CHECK(!use.token);
}

static runner_kernel *adding_kernel(void)
{
    static runner *owner;
    static runner_kernel *kernel;
    if (owner != rig.runner)
        kernel = runner_find(owner = rig.runner, "add_rows");
    CHECK(kernel);
    return kernel;
}

static void launch(void *queue, const zcb_use *from, const zcb_use *to, zcb_use area)
{
    const uint32_t numbers[] = {(uint32_t)area.offset, (uint32_t)area.pitch, (uint32_t)area.size,
                                (uint32_t)area.rows, 1};
    const runner_arg args[] = {
        RUNNER_BUFFER(*from),     RUNNER_BUFFER(*to),       RUNNER_VALUE(numbers[0]),
        RUNNER_VALUE(numbers[1]), RUNNER_VALUE(numbers[0]), RUNNER_VALUE(numbers[1]),
        RUNNER_VALUE(numbers[2]), RUNNER_VALUE(numbers[3]), RUNNER_VALUE(numbers[4]),
    };
    if (!runner_launch(rig.runner, queue, adding_kernel(), (runner_grid){{1}, {1}}, args,
                       COUNT(args)))
        FAIL("%s", runner_error());
}

static void add_in_model(const subject *source, subject *target, zcb_use area)
{
    for (size_t row = 0; row < area.rows; row++) {
        size_t at = area.offset + row * area.pitch;
        for (size_t i = at; i < at + area.size; i++)
            target->model[i] = (uint8_t)(source->model[i] + 1);
    }
}

/* False if the work's results are lost. */
static bool end(void *queue, zcb_use *uses, size_t count, ending how)
{
    if (how == END_AT_EVENT) {
        /* One that fails has ended nothing. */
        if (INSIST(rig.native->end_at_event(queue, uses, count)))
            return true;
        CHECK(runner_finish(rig.runner, queue));
        OK(zcb_gpu_cancel(uses, count));
        return false;
    }
    zcb_status status = ATTEMPT(runner_end(rig.runner, queue, uses, count));
    for (size_t i = 0; i < count; i++)
        if (uses[i].token)
            FAIL("the end left a use open, so its buffer cannot be released: %s", zcb_error());
    return status == ZCB_OK || how != END_WITH_WORK || !mentions(rig.info.api, "vulkan");
}

void on_gpu(void *queue, subject *source, subject *target, zcb_use use, ending how)
{
    target->lost |= source->lost;
    if (target->lost)
        return;
    zcb_use uses[] = {use, use};
    size_t count = source == target ? 1 : 2;
    uses[0].buffer = target->buffer;
    uses[1].buffer = source->buffer;
    uses[1].access = ZCB_READ;
    if (!succeeded(target, INSIST((how == END_WITH_WORK ? runner_prepare : runner_begin)(
                               rig.runner, queue, uses, count)))) {
        CHECK(!uses[0].token && !uses[1].token);
        return;
    }
    if (how == END_CANCELLED) {
        CHECK(ATTEMPT(zcb_gpu_cancel(uses, count)) == ZCB_OK);
        return;
    }
    launch(queue, &uses[count - 1], &uses[0], completed(use, target));
    add_in_model(source, target, completed(use, target));
    succeeded(target, end(queue, uses, count, how));
}
