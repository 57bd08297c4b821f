/* A new access against one that is still open: the first table of docs/access.md. */
#include "suite.h"

typedef enum party {
    CPU,
    OUTSIDE,
    GPU,
    OTHER_GPU_QUEUE,
    PARTY_COUNT,
} party;

static const char *const party_names[] = {"the CPU", "an outside party", "a queue",
                                          "another queue"};

static bool is_host(party who)
{
    return who == CPU || who == OUTSIDE;
}

static void *queue_of(party who)
{
    return who == GPU ? rig.queue : rig.other_queue;
}

static zcb_status begin_as(party who, zcb_use *use)
{
    if (who == OUTSIDE)
        return zcb_outside_begin(use, ZCB_FOREVER);
    return who == CPU ? zcb_cpu_begin(use) : gpu_begin(queue_of(who), use, 1);
}

static void work_and_end_as(party who, zcb_use *use)
{
    if (!is_host(who)) {
        gpu_work(queue_of(who), use);
        OK(gpu_end(queue_of(who), use, 1));
        return;
    }
    cpu_work(use);
    OK(who == CPU ? zcb_cpu_end(use) : zcb_outside_end(use, -1));
}

static bool table_allows(party open, party next, bool both_read, bool disjoint, uint32_t flags)
{
    if (is_host(open) != is_host(next))
        return both_read && (flags & ZCB_CONCURRENT_READS);
    return both_read || (disjoint && (is_host(open) || open == next || rig.one_queue));
}

static void try_pair(zcb_buffer *buffer, party open, party next, uint32_t flags)
{
    for (unsigned variant = 0; variant < 3 * 3 * 2; variant++) {
        zcb_access first_access = (zcb_access)(ZCB_READ + variant % 3);
        zcb_access second_access = (zcb_access)(ZCB_READ + variant / 3 % 3);
        bool disjoint = variant / 9;
        note("%s open for access %d, then %s for access %d, on %s ranges", party_names[open],
             first_access, party_names[next], second_access, disjoint ? "touching" : "overlapping");

        zcb_use first = ZCB_USE(buffer, first_access, .offset = 8, .size = 8);
        zcb_use second = ZCB_USE(buffer, second_access, .offset = disjoint ? 16 : 15, .size = 8);
        bool both_read = first_access == ZCB_READ && second_access == ZCB_READ;
        OK(begin_as(open, &first));
        if (table_allows(open, next, both_read, disjoint, flags)) {
            OK(begin_as(next, &second));
            work_and_end_as(next, &second);
        } else {
            REFUSED(ZCB_ERR_CONFLICT, "open", begin_as(next, &second));
            CHECK(second.token == 0);
        }
        work_and_end_as(open, &first);
    }
}

static void try_whole_table(uint32_t flags)
{
    zcb_buffer *buffer = FILLED(.size = 32, .flags = flags);
    for (party open = CPU; open <= GPU; open++)
        for (party next = CPU; next < (open == GPU ? PARTY_COUNT : OTHER_GPU_QUEUE); next++)
            try_pair(buffer, open, next, flags);
    ON_CPU(buffer, ZCB_READ);
}

TEST_EACH(open_accesses_go_together_or_fail_as_the_table_says)
{
    try_whole_table(0);
}

TEST_EACH(concurrent_reads_change_only_their_own_cell_of_the_table)
{
    try_whole_table(ZCB_CONCURRENT_READS);
}

TEST_EACH(rectangles_clash_only_if_they_have_a_byte_in_common)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    for (party who = CPU; who <= GPU; who++) {
        note("%s", party_names[who]);
        zcb_use left = ZCB_USE(buffer, ZCB_WRITE, .size = 10, .rows = 8, .pitch = 40);
        zcb_use right =
            ZCB_USE(buffer, ZCB_WRITE, .offset = 10, .size = 10, .rows = 8, .pitch = 40);
        zcb_use gap = ZCB_USE(buffer, ZCB_WRITE, .offset = 60, .size = 20);
        zcb_use slanted =
            ZCB_USE(buffer, ZCB_READ, .offset = 37, .size = 1, .rows = 4, .pitch = 81);
        OK(begin_as(who, &left));
        OK(begin_as(who, &right));
        OK(begin_as(who, &gap));
        EXPECT(ZCB_ERR_CONFLICT, begin_as(who, &slanted));
        slanted.rows = 3;
        OK(begin_as(who, &slanted));
        work_and_end_as(who, &right);
        work_and_end_as(who, &slanted);
        work_and_end_as(who, &left);
        work_and_end_as(who, &gap);
    }
    ON_CPU(buffer, ZCB_READ);
}

TEST_EACH(a_buffer_is_free_only_when_its_last_reader_has_ended)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    zcb_use readers[100];
    for (size_t i = 0; i < COUNT(readers); i++) {
        readers[i] = ZCB_USE(buffer, ZCB_READ);
        OK(zcb_cpu_begin(&readers[i]));
    }
    zcb_use writer = ZCB_USE(buffer, ZCB_WRITE);
    for (size_t i = 0; i < COUNT(readers); i++) {
        EXPECT(ZCB_ERR_CONFLICT, gpu_begin(rig.queue, &writer, 1));
        work_and_end_as(CPU, &readers[i * 7 % COUNT(readers)]);
    }
    ON_GPU(buffer, ZCB_WRITE);
    ON_CPU(buffer, ZCB_READ);
}

TEST_EACH(a_bracket_begins_all_of_its_uses_or_none)
{
    zcb_buffer *input = FILLED(.size = SMALL);
    zcb_buffer *output = FILLED(.size = SMALL);
    zcb_use busy = ZCB_USE(FILLED(.size = SMALL), ZCB_WRITE);
    OK(zcb_cpu_begin(&busy));

    const struct {
        zcb_use use;
        zcb_status status;
    } spoilers[] = {
        {ZCB_USE(busy.buffer, ZCB_READ), ZCB_ERR_CONFLICT},
        {ZCB_USE(output, ZCB_READ, .size = 1), ZCB_ERR_CONFLICT},
        {ZCB_USE(input, ZCB_READ, .size = SMALL + 1), ZCB_ERR_INVALID},
        {ZCB_USE(NULL, ZCB_READ), ZCB_ERR_INVALID},
    };
    for (size_t i = 0; i < COUNT(spoilers); i++) {
        note("spoiler %zu", i);
        zcb_use uses[] = {ZCB_USE(input, ZCB_READ), ZCB_USE(output, ZCB_OVERWRITE),
                          spoilers[i].use};
        EXPECT(spoilers[i].status, gpu_begin(rig.queue, uses, COUNT(uses)));
        CHECK(!uses[0].token && !uses[1].token && !uses[2].token);
        ON_CPU(input, ZCB_WRITE);
        ON_CPU(output, ZCB_WRITE);
    }
    work_and_end_as(CPU, &busy);
    ON_GPU(output, ZCB_READ);
}

TEST_EACH(one_bracket_may_use_two_parts_of_a_buffer)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    zcb_use uses[] = {ZCB_USE(buffer, ZCB_READ, .size = 200),
                      ZCB_USE(buffer, ZCB_OVERWRITE, .offset = 200, .size = 200)};
    OK(gpu_begin(rig.queue, uses, 2));
    gpu_transfer(rig.queue, &uses[0], &uses[1]);
    OK(gpu_end(rig.queue, uses, 2));
    ON_CPU(buffer, ZCB_READ);
    COPIED(buffer, 200, 200);
}

TEST_EACH(release_is_refused_while_an_access_is_open)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    for (party who = CPU; who <= GPU; who++) {
        note("%s", party_names[who]);
        zcb_use use = ZCB_USE(buffer, ZCB_WRITE);
        OK(begin_as(who, &use));
        zcb_status status = zcb_release(buffer);
        CHECK(status == ZCB_ERR_CONFLICT || status == ZCB_ERR_INVALID);
        CHECK(mentions(zcb_error(), "open"));
        work_and_end_as(who, &use);
    }
    ON_CPU(buffer, ZCB_READ);
}
