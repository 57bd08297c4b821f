/* The core's arithmetic, checked against plain byte arrays. No driver is involved. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/changes.h"
#include "core/pool.h"
#include "util/intervals.h"
#include "util/numbers.h"

enum {
    BYTES = 300,
    TURNS = 20000,
    INTERVALS = 200
};

static size_t below(size_t limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(state >> 33) % limit;
}

static zcb_area any_area(void)
{
    size_t size = 1 + below(20);
    return zcb_rectangle(below(100), size, 1 + below(6), size + below(12));
}

static bool holds(zcb_area area, size_t byte)
{
    return byte >= area.offset && (byte - area.offset) / area.pitch < area.rows &&
           (byte - area.offset) % area.pitch < area.size;
}

static void areas_overlap_only_if_they_share_a_byte(void **state)
{
    (void)state;
    for (int turn = 0; turn < TURNS; turn++) {
        zcb_area a = any_area();
        zcb_area b = any_area();
        bool shared = false;
        for (size_t byte = 0; byte < BYTES; byte++)
            shared |= holds(a, byte) && holds(b, byte);
        assert_int_equal(zcb_areas_overlap(a, b), shared);
    }
}

static zcb_status count_visit(size_t begin, size_t end, void *visits)
{
    for (size_t byte = begin; byte < end; byte++)
        ((unsigned char *)visits)[byte]++;
    return ZCB_OK;
}

static void changes_are_exact_to_the_byte(void **state)
{
    (void)state;
    zcb_changes changes = {0};
    zcb_side newer[BYTES] = {ZCB_SIDE_NEITHER};
    for (int turn = 0; turn < TURNS; turn++) {
        zcb_area area = any_area();
        zcb_side side = below(2) ? ZCB_SIDE_CPU : ZCB_SIDE_GPU;
        unsigned char visits[BYTES] = {0};
        unsigned char wanted[BYTES];
        bool writes = below(2);
        assert_int_equal(zcb_changes_visit(&changes, area, side, count_visit, visits), ZCB_OK);
        assert_int_equal((writes ? zcb_changes_mark : zcb_changes_clear)(&changes, area, side),
                         ZCB_OK);
        for (size_t byte = 0; byte < BYTES; byte++) {
            wanted[byte] = holds(area, byte) && newer[byte] == side;
            if (writes ? holds(area, byte) : wanted[byte])
                newer[byte] = writes ? side : ZCB_SIDE_NEITHER;
        }
        assert_memory_equal(visits, wanted, BYTES);
    }
    zcb_changes_free(&changes);
}

static void changes_that_touch_are_joined(void **state)
{
    (void)state;
    zcb_changes changes = {0};
    for (size_t i = 0; i < 100; i++) {
        size_t piece = i * 37 % 100;
        zcb_changes_mark(&changes, zcb_range(piece * 8, piece * 8 + 8), ZCB_SIDE_CPU);
    }
    assert_int_equal(changes.runs.count, 1);
    zcb_changes_free(&changes);
}

static void the_lowest_interval_that_meets_a_range_is_found(void **state)
{
    (void)state;
    zcb_intervals set = {0};
    zcb_interval all[INTERVALS];
    bool member[INTERVALS] = {false};
    for (int turn = 0; turn < TURNS; turn++) {
        size_t changed = below(INTERVALS);
        uintptr_t begin = below(5000);
        if (member[changed])
            zcb_intervals_remove(&set, &all[changed]);
        else
            zcb_intervals_add(&set, &all[changed], begin, begin + 1 + below(80));
        member[changed] = !member[changed];

        begin = below(5000);
        const zcb_interval *lowest = NULL;
        for (size_t i = 0; i < INTERVALS; i++) {
            if (member[i] && all[i].begin < begin + 10 && all[i].end > begin &&
                (!lowest || all[i].begin < lowest->begin))
                lowest = &all[i];
        }
        assert_ptr_equal(zcb_intervals_find(&set, begin, begin + 10, NULL, NULL), lowest);
    }
}

static void large_blocks_waste_under_five_percent_at_any_page_size(void **state)
{
    (void)state;
    const size_t pages[][2] = {{4 * ZCB_KIB, 0},
                               {4 * ZCB_KIB, 2 * ZCB_MIB},
                               {16 * ZCB_KIB, 32 * ZCB_MIB},
                               {64 * ZCB_KIB, 512 * ZCB_MIB}};
    for (size_t i = 0; i < ZCB_COUNT(pages); i++) {
        for (size_t size = 8 * ZCB_MIB; size < 1024 * ZCB_MIB; size += 1 + below(100000)) {
            size_t taken =
                zcb_pages_extent(zcb_size_class(size, pages[i][0]), pages[i][0], pages[i][1]);
            assert_in_range(taken, size, size + size / 20);
            assert_int_equal(taken % pages[i][0], 0);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(areas_overlap_only_if_they_share_a_byte),
        cmocka_unit_test(changes_are_exact_to_the_byte),
        cmocka_unit_test(changes_that_touch_are_joined),
        cmocka_unit_test(the_lowest_interval_that_meets_a_range_is_found),
        cmocka_unit_test(large_blocks_waste_under_five_percent_at_any_page_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
