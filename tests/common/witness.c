#include "witness.h"

#include "harness.h"
#include "ledger.h"
#include "pattern.h"
#include "rig.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    CAPACITY = 1 << 19,
    MAX_READS = 1024,
    FEW_READS = 16,
    MAX_QUEUES = 10,
};

typedef struct witness {
    void *queue;
    void *memory;
    size_t used;
    size_t read_count;
    struct {
        size_t size;
        size_t first;
        size_t step;
        int line;
    } reads[MAX_READS];
    uint8_t wanted[CAPACITY];
} witness;

static witness witnesses[MAX_QUEUES];
static _Thread_local size_t current_step;

static witness *witness_of(const void *queue)
{
    for (size_t i = 0; i < MAX_QUEUES; i++)
        if (witnesses[i].memory && witnesses[i].queue == queue)
            return &witnesses[i];
    FAIL("the queue has no witness");
}

void witness_open(void *queue)
{
    witness *spare = witnesses;
    while (spare->memory)
        CHECK(++spare < witnesses + MAX_QUEUES);
    spare->queue = queue;
    spare->memory = rig.native->memory_create(CAPACITY);
    spare->used = spare->read_count = 0;
}

static void check_one(witness *seen)
{
    uint8_t *got = malloc(seen->used + 1);
    CHECK(got);
    rig.native->finish(seen->queue);
    if (seen->used)
        rig.native->memory_read(seen->queue, seen->memory, got, seen->used);
    for (size_t i = 0, at = 0; i < seen->read_count; at += seen->reads[i++].size) {
        char what[TEXT_SIZE];
        if (seen->reads[i].step)
            snprintf(what, sizeof what, "what a kernel read in step %zu", seen->reads[i].step);
        else
            snprintf(what, sizeof what, "what kernel %zu of its queue read, near line %d", i + 1,
                     seen->reads[i].line);
        check_bytes(got + at, seen->wanted + at, seen->reads[i].size, what, seen->reads[i].first);
    }
    free(got);
    seen->used = seen->read_count = 0;
}

void witness_close(void *queue)
{
    witness *seen = witness_of(queue);
    check_one(seen);
    rig.native->memory_destroy(seen->memory);
    seen->memory = NULL;
}

void witness_forget_all(void)
{
    for (size_t i = 0; i < MAX_QUEUES; i++)
        witnesses[i].memory = NULL;
    current_step = 0;
}

void witness_name_step(size_t step)
{
    current_step = step;
}

testimony witness_reserve(void *queue, size_t size, size_t first)
{
    witness *seen = witness_of(queue);
    CHECK(seen->used + size <= CAPACITY && seen->read_count < MAX_READS);
    seen->reads[seen->read_count].size = size;
    seen->reads[seen->read_count].first = first;
    seen->reads[seen->read_count].step = current_step;
    seen->reads[seen->read_count++].line = ledger->line;
    testimony room = {seen->memory, seen->used, seen->wanted + seen->used};
    seen->used += size;
    return room;
}

void witness_check(void)
{
    for (size_t i = 0; i < MAX_QUEUES; i++)
        if (witnesses[i].memory)
            check_one(&witnesses[i]);
}

void witness_check_queue(void *queue)
{
    check_one(witness_of(queue));
}

void witness_make_room(void *queue, size_t size)
{
    witness *seen = witness_of(queue);
    if (seen->used + size > CAPACITY || seen->read_count + FEW_READS > MAX_READS)
        check_one(seen);
}
