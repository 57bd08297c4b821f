/* The steps that make and release buffers, and those that tend the pool. */
#include "shapes.h"
#include "tests/common/buffers.h"
#include "tests/common/model.h"
#include "tests/common/rig.h"
#include "walker.h"

#include <stdlib.h>

enum {
    /* Short walks run on simulators too. */
    STEPS_WITH_SMALL_BUFFERS = 500
};

static uint32_t random_flags(dice *rolls, bool wrapped)
{
    static const struct {
        uint32_t flag;
        size_t one_in;
    } odds[] = {
        {ZCB_FIXED_ADDRESS, 6}, {ZCB_CONCURRENT_READS, 3}, {ZCB_CPU_AT_REST, 5},
        {ZCB_READ_ONLY, 6},     {ZCB_ACCEPT_OFFSET, 2},    {ZCB_ACCEPT_POINTER, 3},
        {ZCB_LEARN, 3},         {ZCB_REQUIRE_POINTER, 12}, {ZCB_UPLOAD_EARLY, 3},
    };
    uint32_t flags = 0;
    for (size_t i = 0; i < COUNT(odds); i++)
        flags |= one_in(rolls, odds[i].one_in) ? odds[i].flag : 0;
    return wrapped ? flags : flags & ~(uint32_t)ZCB_READ_ONLY;
}

static void choose_method(walker *self, zcb_desc *desc)
{
    size_t methods = 0;
    while (allocating_method(methods))
        methods++;
    CHECK(methods > 0);
    desc->policy = ZCB_POLICY_DEFAULT;
    desc->method = NULL;
    if (self->plan->mixes_methods && one_in(&self->rolls, 3))
        desc->method = allocating_method(below(&self->rolls, methods));
    else if (self->plan->mixes_methods && one_in(&self->rolls, 3))
        desc->policy = one_in(&self->rolls, 2) ? ZCB_MUST_SHARE : ZCB_MUST_COPY;
    configure(desc);
}

static void describe(walker *self, slot *place)
{
    dice *rolls = &self->rolls;
    zcb_desc *desc = &place->desc;
    desc->flow = (zcb_flow)below(rolls, ZCB_GPU_ONLY + 1);
    desc->gpu_use = (zcb_gpu_use)below(rolls, ZCB_USE_MANY + 1);
    desc->gpu_width = (zcb_gpu_width)below(rolls, ZCB_NARROW + 1);
    desc->cpu_use = (zcb_cpu_use)below(rolls, ZCB_CPU_FILLS + 1);
    desc->flags = random_flags(rolls, place->ground);
    desc->flags |= place->writable_pages ? 0 : ZCB_READ_ONLY;
    desc->on_release = place->ground && one_in(rolls, 2) ? plot_leave : NULL;
    desc->context = place->ground;
    choose_method(self, desc);
}

static bool may_be_refused(const zcb_desc *desc)
{
    return desc->flags & ZCB_REQUIRE_POINTER ||
           (desc->method ? !is_mirror(desc->method) : desc->policy == ZCB_MUST_SHARE);
}

static void tell_of_making(const walker *self, const slot *place)
{
    const zcb_desc *desc = &place->desc;
    const char *how = !place->ground                 ? "allocate"
                      : plot_is_memfd(place->ground) ? "wrap a memfd as"
                                                     : "wrap";
    size_t offset = place->ground ? (uintptr_t)plot_data(place->ground) % page_size() : 0;
    tell(self, "%s buffer %td: size %zu at %zu, %s planes, flow %d, flags 0x%x, policy %d, %s%s",
         how, place - self->slots, desc->size, offset, desc->planes[0].rows ? "with" : "no",
         desc->flow, desc->flags, desc->policy, desc->method ? desc->method : "any method",
         desc->on_release ? ", calling back" : "");
}

static void define_bytes(walker *self, slot *place)
{
    zcb_buffer *buffer = place->buffer;
    if (place->desc.flags & ZCB_CPU_AT_REST && !one_in(&self->rolls, 3))
        cpu_work(&ZCB_USE(buffer, ZCB_OVERWRITE, .size = zcb_buffer_size(buffer),
                          .data = zcb_buffer_data(buffer)));
    else
        access_all(self, place, one_in(&self->rolls, 2) ? PARTY_CPU : PARTY_GPU, ZCB_OVERWRITE);
}

static zcb_status make(zcb_device *device, slot *place)
{
    return place->ground ? plot_wrap(place->ground, device, &place->desc, &place->buffer)
                         : zcb_alloc(device, &place->desc, &place->buffer);
}

/* Leaves the slot empty if no method will do. */
static void try_to_make(walker *self, slot *place)
{
    zcb_device *device = self->plan->device;
    plot *ground = place->ground;
    describe(self, place);
    tell_of_making(self, place);
    zcb_status status = make(device, place);
    if (made_room(self, status))
        status = make(device, place);
    if (status == ZCB_ERR_NO_METHOD && may_be_refused(&place->desc)) {
        CHECK(!place->buffer);
        if (ground)
            plot_leave(ground);
        return;
    }
    OK(status);
    place->lent = false;
    model_add(place->buffer, ground ? plot_wanted(ground) : NULL);
    if (!ground)
        define_bytes(self, place);
}

static void find_ground(walker *self, slot *place, size_t *size)
{
    static const size_t offsets[] = {0, 0, 0, 3, 256, 4096 - CACHE_LINE};
    static const plot_kind kinds[] = {PLOT_ANONYMOUS, PLOT_ANONYMOUS, PLOT_ANONYMOUS, PLOT_MEMFD,
                                      PLOT_MEMFD_THAT_MAY_SHRINK};
    size_t offset = 0;
    plot_kind kind = PLOT_ANONYMOUS;
    if (self->plan->wraps_neatly) {
        *size = place->desc.size = round_up(*size, CACHE_LINE);
    } else {
        offset = offsets[below(&self->rolls, COUNT(offsets))];
        place->writable_pages = !one_in(&self->rolls, 8);
        kind = kinds[below(&self->rolls, COUNT(kinds))];
    }
    place->ground = plot_create(kind, offset, *size, place->writable_pages, &self->plots);
}

static void fill_slot(walker *self, slot *place)
{
    while (!place->buffer) {
        *place = (slot){.desc = ZCB_INIT(zcb_desc), .writable_pages = true};
        bool wrapped = one_in(&self->rolls, 3);
        bool may_be_large = self->step > STEPS_WITH_SMALL_BUFFERS;
        size_t size = random_layout(&self->rolls, wrapped, may_be_large, &place->desc);
        if (wrapped)
            find_ground(self, place, &size);
        try_to_make(self, place);
        CHECK(!place->buffer || zcb_buffer_size(place->buffer) == size);
    }
}

static void scribble_round(const walker *self, const slot *place)
{
    tell(self, "scribble round buffer %td", place - self->slots);
    /* If anything changes in a buffer that is mapped for reading, the OpenCL stand-in blames the
     * kernel that runs meanwhile. */
    if (place->desc.flags & ZCB_CONCURRENT_READS && mentions(rig.info.api, "opencl"))
        for (size_t i = 0; i < self->plan->queue_count; i++)
            rig.native->finish(self->plan->queues[i]);
    plot_scribble(place->ground, place->buffer);
}

slot *random_slot(walker *self)
{
    if (!self->recent || one_in(&self->rolls, 2))
        self->recent = &self->slots[below(&self->rolls, OWN_SLOTS + self->plan->loan_count)];
    fill_slot(self, self->recent);
    if (self->recent->ground && one_in(&self->rolls, 2))
        scribble_round(self, self->recent);
    return self->recent;
}

void give_up(walker *self, slot *place)
{
    zcb_buffer *buffer = place->buffer;
    if (one_in(&self->rolls, 2))
        access_all(self, place, one_in(&self->rolls, 2) ? PARTY_CPU : PARTY_GPU, ZCB_READ);
    tell(self, "release buffer %td", place - self->slots);
    place->buffer = NULL;
    if (place->ground)
        plot_expect(place->ground, buffer);
    else
        free(model_take(buffer));

    if ((!place->ground || place->desc.flags & ZCB_READ_ONLY) && one_in(&self->rolls, 4))
        OK(runner_release_after(rig.runner, random_queue(self), buffer));
    else
        OK(zcb_release(buffer));
    if (place->ground && !place->desc.on_release)
        plot_leave(place->ground);
}

void step_release(walker *self)
{
    slot *place = random_slot(self);
    if (is_open(self, place)) {
        tell(self, "release buffer %td, which is open", place - self->slots);
        EXPECT(ZCB_ERR_CONFLICT, zcb_release(place->buffer));
    } else if (place->ground && !(place->desc.flags & ZCB_READ_ONLY) && one_in(&self->rolls, 2)) {
        /* The old buffer may still be retiring. */
        plot_join(place->ground);
        give_up(self, place);
        try_to_make(self, place);
    } else if (!place->loan) {
        give_up(self, place);
    }
}

static void reserve_like(walker *self, const slot *like)
{
    if (like->ground || like->loan)
        return;
    tell(self, "reserve two like buffer %td", like - self->slots);
    zcb_status status = zcb_reserve(self->plan->device, &like->desc, 2);
    if (made_room(self, status))
        status = zcb_reserve(self->plan->device, &like->desc, 2);
    if (status != ZCB_OK)
        REFUSED(ZCB_ERR_NO_MEMORY, "max_idle_bytes", status);
}

void step_tend_pool(walker *self)
{
    zcb_device *device = self->plan->device;
    size_t chore = below(&self->rolls, 5);
    if (chore < 2) {
        tell(self, "trim to %zu", chore * MIB);
        OK(zcb_trim(device, chore * MIB));
    } else if (chore == 2) {
        tell(self, "collect what is ready");
        zcb_status status = zcb_collect(device, ZCB_POLL);
        EXPECT(status == ZCB_TIMEOUT ? ZCB_TIMEOUT : ZCB_OK, status);
    } else if (chore == 3) {
        tell(self, "collect");
        OK(zcb_collect(device, ZCB_FOREVER));
    } else {
        reserve_like(self, random_slot(self));
    }
}

static void check_counters(const walker *self)
{
    size_t live = self->hoard_count;
    size_t requested = 0;
    for (size_t i = 0; i < self->hoard_count; i++)
        requested += zcb_buffer_size(self->hoard[i]);
    for (const slot *place = self->slots; place < self->slots + OWN_SLOTS; place++) {
        live += place->buffer != NULL;
        requested += place->buffer && !place->ground ? zcb_buffer_size(place->buffer) : 0;
    }
    zcb_counters now = counters_of(self->plan->device);
    CHECK(now.reserved_bytes >= now.idle_bytes + requested);
    CHECK(self->plan->loan_count || (now.live_buffers == live && now.requested_bytes == requested));
}

void step_look_round(walker *self)
{
    const slot *place = random_slot(self);
    zcb_buffer_info info = info_of(place->buffer);
    tell(self, "look round buffer %td, which has %s", place - self->slots, info.method);
    check_counters(self);

    const uint8_t *data = zcb_buffer_data(place->buffer);
    CHECK(!data == !(info.flags & ZCB_FIXED_ADDRESS));
    zcb_plane parts[ZCB_MAX_PLANES];
    const zcb_plane *last = &parts[own_parts(place->buffer, parts) - 1];
    size_t offset = 0;
    CHECK(!data || zcb_find(self->plan->device, data + last->offset, &offset) == place->buffer);
    CHECK(!data || offset == last->offset);
}
