/* Frames in flight by hand: each slot has buffers and a queue of its own. */
#include <stdlib.h>

#include "bench/failure.h"
#include "bench/trial.h"

typedef struct hand_ring {
    way base;
    const recipe *routes;
    way *slots[RING_DEPTH];
    size_t newest, oldest;
} hand_ring;

static bool get_inputs(way *base)
{
    hand_ring *self = (hand_ring *)base;
    for (size_t i = 0; i < RING_DEPTH; i++) {
        way *slot = self->slots[i] = hand_slot_create(self->routes, i);
        if (!slot)
            return fail("out of memory");
        slot->trial = base->trial;
        slot->row = base->row;
        if (!slot->steps->get_input(slot))
            return false;
    }
    return true;
}

static bool get_outputs(way *base)
{
    hand_ring *self = (hand_ring *)base;
    for (size_t i = 0; i < RING_DEPTH; i++)
        if (!self->slots[i]->steps->get_others(self->slots[i]))
            return false;
    return true;
}

static bool begin_fill(way *base, void **input)
{
    const hand_ring *self = (hand_ring *)base;
    way *slot = self->slots[self->newest];
    slot->setting = base->setting;
    return slot->steps->begin_fill(slot, input);
}

static bool submit(way *base)
{
    hand_ring *self = (hand_ring *)base;
    way *slot = self->slots[self->newest];
    self->newest = (self->newest + 1) % RING_DEPTH;
    return slot->steps->submit(slot);
}

static way *oldest_slot(const way *base)
{
    const hand_ring *self = (const hand_ring *)base;
    return self->slots[self->oldest];
}

static bool await(way *base)
{
    return oldest_slot(base)->steps->await(oldest_slot(base));
}

static const void *output(const way *base)
{
    return oldest_slot(base)->steps->output(oldest_slot(base));
}

static bool end_read(way *base)
{
    hand_ring *self = (hand_ring *)base;
    way *slot = oldest_slot(base);
    self->oldest = (self->oldest + 1) % RING_DEPTH;
    return slot->steps->end_read(slot);
}

static void close_way(way *base)
{
    hand_ring *self = (hand_ring *)base;
    for (size_t i = 0; i < RING_DEPTH && self->slots[i]; i++)
        self->slots[i]->steps->close(self->slots[i]);
    free(self);
}

way *hand_ring_create(const recipe *routes)
{
    static const way_steps steps = {
        .get_input = get_inputs,
        .get_others = get_outputs,
        .begin_fill = begin_fill,
        .submit = submit,
        .await = await,
        .output = output,
        .end_read = end_read,
        .close = close_way,
    };
    hand_ring *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->base.steps = &steps;
    self->routes = routes;
    return &self->base;
}
