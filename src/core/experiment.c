#include "core/experiment.h"

#include <string.h>

#include "core/device.h"
#include "core/error.h"
#include "core/heaps.h"
#include "core/scratch_notice.h"
#include "util/numbers.h"

#define SMALL_TRIAL (64 * ZCB_KIB)
/* More than all the caches of any system whose GPU does not snoop them. */
#define LARGE_TRIAL (32 * ZCB_MIB)

/* A driver may copy once, at the first kernel, so the first round shows nothing. */
enum {
    ROUNDS = 3
};

typedef struct trial {
    zcb_device *device;
    const zcb_method *method;
    zcb_queue *queue;
    size_t size;
    zcb_block *scratch;
    zcb_pages pages;
    zcb_pages second_mapping;
    zcb_scratch dma_buf;
    unsigned char *written_at; /* NULL: wherever the scratch block's CPU view is now */
    /* A kernel cannot answer in read-only memory, so it answers in a twin that is copied back. */
    zcb_block *twin;
    zcb_block *answer;
} trial;

typedef struct tally {
    size_t right;
    size_t asked;
    bool chained;
} tally;

/* Differs from round to round at every place. */
static uint32_t pattern(size_t word, unsigned round)
{
    return (uint32_t)word * 2654435761U + (round + 1) * 0x01010102U;
}

/* Scratch memory of the caller's kind, no better aligned than the caller's. */
static zcb_status import_scratch(trial *test, zcb_memory_class of)
{
    size_t page = zcb_page_size();
    size_t head = of.address_alignment % page;
    size_t size = test->size + of.size_alignment % page;
    bool is_file = of.kind == ZCB_MEMORY_FILE || of.read_only;
    size_t room = zcb_room_for_granules(test->method, head + size);
    int error = is_file
                    ? zcb_pages_map_twice(room, of.read_only, &test->pages, &test->second_mapping)
                    : zcb_pages_map(room, true, &test->pages);
    if (error)
        return ZCB_FAIL(ZCB_ERR_NO_MEMORY, "cannot map scratch memory for the proof: %s",
                        strerror(error));
    unsigned char *start = is_file ? test->second_mapping.start : test->pages.start;
    head += zcb_distance_to_granule(test->method, start);
    start += head;
    test->written_at = of.read_only ? test->pages.start + head : start;
    zcb_memory memory = {.cpu = start, .size = size, .read_only = of.read_only};
    return zcb_block_import(test->device, test->method, memory, &test->scratch);
}

static bool takes_descriptor(const trial *test)
{
    return test->method->traits & ZCB_TRAIT_DMA_BUF;
}

/* A dma-buf for the method to import, or the like of the caller's part of its mapping. */
static zcb_status import_dma_buf(trial *test, zcb_memory_class of)
{
    size_t page = zcb_page_size();
    size_t head = of.address_alignment % page;
    size_t size = test->size + of.size_alignment % page;
    zcb_status status = zcb_scratch_create(NULL, head + size, &test->dma_buf);
    if (status != ZCB_OK)
        return status == ZCB_ERR_NO_MEMORY ? status : ZCB_END;
    unsigned char *start = test->dma_buf.pages.start;
    test->written_at = start + head;
    if (of.read_only) {
        zcb_file read_only = {.size = test->dma_buf.pages.size};
        int error = zcb_map_file(test->dma_buf.fd, &read_only, &test->second_mapping);
        if (error)
            return ZCB_FAIL(ZCB_ERR_NO_MEMORY, "cannot map a dma-buf for the proof: %s",
                            strerror(error));
        start = test->second_mapping.start;
    }
    zcb_memory memory = {
        .cpu = start + head, .size = size, .read_only = of.read_only, .fd = test->dma_buf.fd};
    return zcb_block_import(test->device, test->method, memory, &test->scratch);
}

/* ZCB_END if there is no such scratch memory. */
static zcb_status set_up(trial *test, zcb_memory_class of)
{
    zcb_device *device = test->device;
    if (takes_descriptor(test) || of.dma_buf)
        ZCB_TRY(import_dma_buf(test, of));
    else if (of.kind == ZCB_MEMORY_OWN)
        ZCB_TRY(zcb_block_allocate(device, test->method, test->size, &test->scratch));
    else
        ZCB_TRY(import_scratch(test, of));
    if (of.read_only) {
        ZCB_TRY(zcb_block_allocate(device, &device->twin, test->size, &test->twin));
        ZCB_TRY(zcb_block_allocate(device, &device->plain, test->size, &test->answer));
    }
    if (!test->method->expose)
        return ZCB_OK;
    ZCB_TRY(test->method->expose(test->queue, &test->scratch->region->memory));
    return device->backend->finish(test->queue);
}

static void tear_down(trial *test)
{
    test->device->backend->finish(test->queue);
    zcb_pool_give(test->device, test->scratch, false);
    zcb_pool_give(test->device, test->twin, false);
    zcb_pool_give(test->device, test->answer, false);
    zcb_pages_unmap(&test->pages);
    zcb_pages_unmap(&test->second_mapping);
    zcb_scratch_destroy(&test->dma_buf);
}

/* Scratch memory is no better aligned than the caller's. */
typedef uint32_t loose_word __attribute__((aligned(1)));

static loose_word *words_of(const trial *test)
{
    return (void *)(test->written_at ? test->written_at : zcb_block_data(test->scratch));
}

/* The kernel's cache upkeep cannot copy a heap's memory. If it fails, the answers show it. */
static void keep_caches(const trial *test, int (*step)(int, unsigned), unsigned direction)
{
    if (takes_descriptor(test))
        step(test->dma_buf.fd, direction);
}

static void write_pattern(const trial *test, unsigned round)
{
    loose_word *words = words_of(test);
    keep_caches(test, zcb_sync_start, ZCB_SYNC_WRITE);
    for (size_t i = 0; i < test->size / sizeof *words; i++)
        words[i] = pattern(i, round);
    atomic_thread_fence(memory_order_seq_cst); /* drains write-combining buffers */
    keep_caches(test, zcb_sync_end, ZCB_SYNC_WRITE);
}

static void count_answers(const trial *test, unsigned round, tally *count)
{
    const loose_word *words = test->answer ? (void *)zcb_block_data(test->answer) : words_of(test);
    count->asked += test->size / sizeof *words;
    keep_caches(test, zcb_sync_start, ZCB_SYNC_READ);
    for (size_t i = 0; i < test->size / sizeof *words; i++)
        count->right += words[i] == ~pattern(i, round);
    keep_caches(test, zcb_sync_end, ZCB_SYNC_READ);
}

static zcb_status launch(const trial *test)
{
    const zcb_backend *backend = test->device->backend;
    const zcb_memory *scratch = &test->scratch->region->memory;
    if (!test->twin)
        return backend->probe(test->queue, scratch, scratch, test->size);
    zcb_copy back = {.cpu = zcb_block_data(test->answer),
                     .host = &test->answer->region->memory,
                     .twin = &test->twin->region->memory,
                     .area = zcb_range(0, test->size)};
    ZCB_TRY(backend->probe(test->queue, scratch, back.twin, test->size));
    return backend->copy(test->queue, &back);
}

static zcb_status play_rounds(const trial *test, tally *count)
{
    for (unsigned round = 0; round < ROUNDS; round++) {
        write_pattern(test, round);
        ZCB_TRY(launch(test));
        ZCB_TRY(test->device->backend->finish(test->queue));
        if (round > 0)
            count_answers(test, round, count);
    }
    return ZCB_OK;
}

static zcb_status play_by_the_rules(const trial *test, tally *count)
{
    const zcb_backend *backend = test->device->backend;
    zcb_region *region = test->scratch->region;
    /* A full turn first, so that the caches hold nothing from the rounds before. */
    ZCB_TRY(zcb_hand_over(test->queue, region, ZCB_VIEW_GPU));
    ZCB_TRY(zcb_hand_over(test->queue, region, ZCB_VIEW_CPU_WRITE));
    ZCB_TRY(backend->finish(test->queue));
    write_pattern(test, ROUNDS);
    ZCB_TRY(zcb_hand_over(test->queue, region, ZCB_VIEW_GPU));
    ZCB_TRY(launch(test));
    bool queued = !(test->method->traits & ZCB_TRAIT_CPU_HANDS_OVER);
    if (!queued)
        ZCB_TRY(backend->finish(test->queue));
    ZCB_TRY(zcb_hand_over(test->queue, region, ZCB_VIEW_CPU_READ));
    ZCB_TRY(backend->finish(test->queue));
    count_answers(test, ROUNDS, count);

    /* Rusticl refuses to unmap what it has not got round to mapping. */
    ZCB_TRY(zcb_hand_over(test->queue, region, ZCB_VIEW_GPU));
    ZCB_TRY(backend->finish(test->queue));
    ZCB_TRY(zcb_hand_over(test->queue, region, ZCB_VIEW_CPU_WRITE));
    count->chained = queued && zcb_hand_over(test->queue, region, ZCB_VIEW_GPU) == ZCB_OK;
    return ZCB_OK;
}

/* by_the_rules may be NULL. */
static zcb_status run_trial(trial test, zcb_memory_class of, tally *unaided, tally *by_the_rules)
{
    zcb_status status = set_up(&test, of);
    if (status == ZCB_OK)
        status = play_rounds(&test, unaided);
    /* A driver that keeps a shadow would write to read-only pages when they are handed back. */
    if (status == ZCB_OK && by_the_rules && test.method->to_cpu && !of.read_only)
        status = play_by_the_rules(&test, by_the_rules);
    zcb_failure failure;
    zcb_keep_failure(&failure, status);
    tear_down(&test);
    return status == ZCB_OK ? ZCB_OK : zcb_restore_failure(&failure);
}

static zcb_status run_trials(trial test, zcb_memory_class of, zcb_verdict stored,
                             zcb_findings *findings)
{
    tally small = {0};
    tally by_the_rules = {0};
    test.size = SMALL_TRIAL;
    ZCB_TRY(run_trial(test, of, &small, &by_the_rules));
    *findings = (zcb_findings){.chains_hand_overs = by_the_rules.chained};
    bool saw_all = small.right == small.asked;
    if (by_the_rules.right != by_the_rules.asked || (!saw_all && !test.method->to_cpu)) {
        findings->outcome = ZCB_SAW_WRONG_DATA;
        return ZCB_OK;
    }
    if (saw_all) {
        findings->outcome = ZCB_SAW_ALL;
        return ZCB_OK;
    }
    if (stored == ZCB_SHARED || stored == ZCB_COPIED) {
        findings->outcome = stored == ZCB_SHARED ? ZCB_SAW_PAST_CACHES : ZCB_SAW_NONE;
        findings->stored = true;
        return ZCB_OK;
    }

    tally large = {0};
    test.size = zcb_min(LARGE_TRIAL, zcb_round_down(test.device->largest_allocation / 2, ZCB_MIB));
    ZCB_TRY(run_trial(test, of, &large, NULL));
    /* A stray word could match by chance; a page of them could not. */
    if (large.right >= 1024)
        findings->outcome = ZCB_SAW_PAST_CACHES;
    else
        findings->outcome = small.right >= 16 ? ZCB_SAW_SOME : ZCB_SAW_NONE;
    return ZCB_OK;
}

static zcb_status run_on_own_queue(zcb_device *device, const zcb_method *method,
                                   zcb_memory_class of, zcb_verdict stored, zcb_findings *findings)
{
    zcb_queue queue;
    ZCB_TRY(device->backend->create_queue(device, &queue));
    zcb_status status = run_trials((trial){.device = device, .method = method, .queue = &queue}, of,
                                   stored, findings);
    device->backend->destroy_queue(&queue);
    return status;
}

zcb_status zcb_experiment(zcb_device *device, const zcb_method *method, zcb_memory_class of,
                          zcb_verdict stored, zcb_findings *findings)
{
    zcb_announce_scratch(true);
    zcb_status status = run_on_own_queue(device, method, of, stored, findings);
    zcb_announce_scratch(false);
    if (status != ZCB_END)
        return status;
    *findings = (zcb_findings){.outcome = ZCB_HAD_NO_SCRATCH};
    return ZCB_OK;
}
