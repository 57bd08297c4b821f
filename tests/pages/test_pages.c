/* The library's page arithmetic, at whatever page size the process sees. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/device.h"
#include "core/proof.h"
#include "util/numbers.h"

static size_t page;

static unsigned char *untouched_pages(size_t count)
{
    void *start =
        mmap(NULL, count * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(start, MAP_FAILED);
    madvise(start, count * page, MADV_NOHUGEPAGE);
    return start;
}

static void the_page_size_is_asked_for(void **state)
{
    (void)state;
    const char *imitated = getenv("ZCBUF_TEST_PAGE_SIZE");
    assert_int_equal(zcb_page_size(), imitated ? strtoul(imitated, NULL, 10) : page);

    /* Code that took pages to be half as large must be refused, or nothing here could fail. */
    unsigned char *start = untouched_pages(2);
    assert_int_equal(mprotect(start + page / 2, page, PROT_READ), -1);
    assert_int_equal(errno, EINVAL);
    munmap(start, 2 * page);
}

static void extents_take_huge_pages_only_where_little_is_wasted(void **state)
{
    (void)state;
    size_t huge = page / 8 * page;
    assert_int_equal(zcb_pages_extent(1, page, huge), page);
    assert_int_equal(zcb_pages_extent(page + 1, page, huge), 2 * page);
    assert_int_equal(zcb_pages_extent(huge / 2, page, huge), huge / 2);
    assert_int_equal(zcb_pages_extent(huge - page, page, huge), huge);
    assert_int_equal(zcb_pages_extent(huge - page, page, 0), huge - page);
    assert_int_equal(zcb_pages_extent(huge + 1, page, huge), huge + page);
}

static void mapped_pages_are_whole_aligned_and_resident(void **state)
{
    (void)state;
    /* The largest two are faulted in by several threads, and the last has a 16K system's huge page.
     */
    const size_t sizes[] = {1, 4097, page, page + 1, 5 * ZCB_MIB + 4097, 32 * ZCB_MIB + 1};
    for (size_t i = 0; i < ZCB_COUNT(sizes); i++) {
        zcb_pages pages;
        assert_int_equal(zcb_pages_map(sizes[i], i % 2, &pages), 0);
        size_t huge = zcb_huge_page_size();
        assert_int_equal((uintptr_t)pages.start % (huge && sizes[i] >= huge ? huge : page), 0);
        assert_int_equal(pages.size, zcb_round_up(sizes[i], page));
        assert_int_equal(zcb_resident_bytes(pages.start, pages.size), pages.size);

        unsigned char *last = pages.start + pages.size - page;
        zcb_pages_unmap(&pages);
        assert_int_equal(msync(last, page, MS_ASYNC), -1);
    }
}

static void both_views_of_shared_pages_hold_the_last_byte(void **state)
{
    (void)state;
    zcb_pages writable;
    zcb_pages second;
    assert_int_equal(zcb_pages_map_twice(page + 1, true, &writable, &second), 0);
    assert_int_equal(second.size, 2 * page);
    writable.start[2 * page - 1] = 7;
    assert_int_equal(second.start[2 * page - 1], 7);

    zcb_mapping mapping = zcb_examine_mapping(second.start, second.size);
    assert_true(mapping.readable && !mapping.writable && mapping.kind == ZCB_MEMORY_FILE);
    zcb_pages_unmap(&writable);
    zcb_pages_unmap(&second);
}

static void prefaulting_reaches_just_the_pages_of_a_range(void **state)
{
    (void)state;
    unsigned char *start = untouched_pages(6);
    assert_int_equal(zcb_resident_bytes(start, 6 * page), 0);
    assert_int_equal(zcb_prefault(start + 2 * page - 1, page + 2, true), 0);
    for (size_t i = 0; i < 6; i++)
        assert_int_equal(zcb_resident_bytes(start + i * page, page), i >= 1 && i <= 3 ? page : 0);
    assert_int_equal(zcb_resident_bytes(start + page - 5, 12), 7);
    assert_int_equal(zcb_resident_bytes(start + 4 * page - 5, page), 5);
    munmap(start, 6 * page);
}

static void prefaulting_keeps_the_contents(void **state)
{
    (void)state;
    unsigned char *start = untouched_pages(3);
    memset(start, 0xC3, 2 * page);
    assert_int_equal(zcb_prefault(start + 100, 3 * page - 100, true), 0);
    for (size_t i = 0; i < 3 * page; i++)
        assert_int_equal(start[i], i < 2 * page ? 0xC3 : 0);
    munmap(start, 3 * page);
}

static void a_range_is_examined_to_its_last_byte(void **state)
{
    (void)state;
    unsigned char *start = untouched_pages(4);
    assert_int_equal(mprotect(start + page, 1, PROT_READ), 0);
    assert_int_equal(mprotect(start + 2 * page, 1, PROT_NONE), 0);
    assert_true(zcb_examine_mapping(start, page).writable);
    assert_false(zcb_examine_mapping(start, page + 1).writable);
    assert_true(zcb_examine_mapping(start, 2 * page).readable);
    zcb_mapping too_long = zcb_examine_mapping(start, 2 * page + 1);
    assert_false(too_long.readable);
    assert_int_equal(too_long.fault, (uintptr_t)start + 2 * page);
    munmap(start, 4 * page);
}

#ifdef __aarch64__
static void a_pointers_tag_is_ignored(void **state)
{
    (void)state;
    unsigned char *start = untouched_pages(1);
    zcb_mapping mapping = zcb_examine_mapping((void *)((uintptr_t)start | 0xB4UL << 56), page);
    assert_true(mapping.readable && mapping.writable);
    munmap(start, page);
}
#endif

static zcb_memory_class class_of(uintptr_t address, size_t size)
{
    zcb_memory memory = {.cpu = (unsigned char *)address, .size = size};
    return zcb_classify(&memory, ZCB_MEMORY_ANONYMOUS, zcb_page_size());
}

/* A proof on whole pages must not speak for memory that is only on 4K boundaries. */
static void alignment_classes_reach_up_to_the_page(void **state)
{
    (void)state;
    for (size_t step = 1; step <= 4 * page; step *= 2) {
        zcb_memory_class of = class_of(3 * step, 3 * step);
        assert_int_equal(of.address_alignment, zcb_min(step, page));
        assert_int_equal(of.size_alignment, step < 64 ? 1 : step < page ? 64 : page);
    }
}

static int make_pool(void **state)
{
    zcb_device *device = calloc(1, sizeof *device);
    if (!device)
        return -1;
    device->info.alignment = 128;
    device->largest_allocation = SIZE_MAX;
    zcb_pool_init(&device->pool, ZCB_OPTIONS(.max_idle_bytes = 16 * ZCB_MIB));
    *state = device;
    return 0;
}

static int destroy_pool(void **state)
{
    zcb_pool_destroy(*state);
    free(*state);
    return 0;
}

static const zcb_method imported = {.name = "imported"};
static const zcb_method carvable = {.name = "carvable", .traits = ZCB_TRAIT_CARVABLE};

static zcb_block *take(zcb_device *device, const zcb_method *method, size_t size)
{
    zcb_block *block = NULL;
    assert_int_equal(zcb_pool_take(device, method, size, &block), ZCB_OK);
    return block;
}

static void an_import_has_whole_pages_of_its_own(void **state)
{
    zcb_device *device = *state;
    for (size_t size = 1; size < 4 * ZCB_MIB; size += size / 2 + 1) {
        zcb_block *block = take(device, &imported, size);
        assert_int_equal((uintptr_t)zcb_block_data(block) % page, 0);
        assert_int_equal(block->size % page, 0);
        assert_in_range(block->size, size, size + zcb_max(page, size / 4));
        assert_int_equal(device->pool.reserved_bytes, zcb_region_bytes(block->region));
        zcb_pool_give(device, block, false);
    }
}

static void sizes_within_one_page_reuse_one_block(void **state)
{
    zcb_device *device = *state;
    for (size_t size = 1; size <= page; size *= 2)
        zcb_pool_give(device, take(device, &imported, size), true);
    assert_int_equal(device->pool.misses, 1);
}

static void small_blocks_share_pages_but_no_cache_line(void **state)
{
    zcb_device *device = *state;
    zcb_block *blocks[200];
    for (size_t i = 0; i < ZCB_COUNT(blocks); i++) {
        blocks[i] = take(device, &carvable, 300);
        assert_int_equal((uintptr_t)zcb_block_data(blocks[i]) % zcb_cache_line(), 0);
        memset(zcb_block_data(blocks[i]), (int)i, blocks[i]->size);
    }
    assert_int_equal(device->pool.reserved_bytes % page, 0);
    assert_in_range(device->pool.reserved_bytes, 300 * ZCB_COUNT(blocks), 128 * ZCB_KIB);
    for (size_t i = 0; i < ZCB_COUNT(blocks); i++) {
        const unsigned char *data = zcb_block_data(blocks[i]);
        assert_true(data[0] == i && data[blocks[i]->size - 1] == i);
        zcb_pool_give(device, blocks[i], true);
    }
}

static void the_cap_counts_whole_pages(void **state)
{
    zcb_device *device = *state;
    device->pool.max_bytes = 2 * page - 1;
    zcb_block *first = take(device, &carvable, 1);
    zcb_block *second = NULL;
    assert_int_equal(device->pool.reserved_bytes, page);
    assert_int_equal(zcb_pool_take(device, &imported, 1, &second), ZCB_ERR_NO_MEMORY);
    zcb_pool_give(device, first, true);
}

#define POOL_TEST(name) cmocka_unit_test_setup_teardown(name, make_pool, destroy_pool)

int main(void)
{
    page = (size_t)sysconf(_SC_PAGESIZE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_page_size_is_asked_for),
        cmocka_unit_test(extents_take_huge_pages_only_where_little_is_wasted),
        cmocka_unit_test(mapped_pages_are_whole_aligned_and_resident),
        cmocka_unit_test(both_views_of_shared_pages_hold_the_last_byte),
        cmocka_unit_test(prefaulting_reaches_just_the_pages_of_a_range),
        cmocka_unit_test(prefaulting_keeps_the_contents),
        cmocka_unit_test(a_range_is_examined_to_its_last_byte),
#ifdef __aarch64__
        cmocka_unit_test(a_pointers_tag_is_ignored),
#endif
        cmocka_unit_test(alignment_classes_reach_up_to_the_page),
        POOL_TEST(an_import_has_whole_pages_of_its_own),
        POOL_TEST(sizes_within_one_page_reuse_one_block),
        POOL_TEST(small_blocks_share_pages_but_no_cache_line),
        POOL_TEST(the_cap_counts_whole_pages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
