/* The chooser alone, on made-up devices and timings. */
#include "checks.h"
#include "core/prediction.h"

typedef struct board {
    zcb_device_kind kind;
    size_t count;
    zcb_method methods[4];
    zcb_timings timings;
} board;

static zcb_status import(zcb_device *device, zcb_memory *memory)
{
    (void)device;
    (void)memory;
    return ZCB_OK;
}

#define COSTS(fixed, write, read, in, out, pass)                                                   \
    {                                                                                              \
        0, fixed, write, read, in, out, pass, 0, 0                                                 \
    }

/* A card across a fast link. */
static const board card = {
    ZCB_DEVICE_DISCRETE,
    3,
    {{.name = "registered", .import = import},
     {.name = "combined", .traits = ZCB_TRAIT_WRITE_COMBINED},
     {.name = "mirror", .traits = ZCB_TRAIT_MIRROR}},
    {.known = {true, true, true},
     .costs = {COSTS(11e3, .09, .11, .023, .021, .021), COSTS(11e3, .07, 33, .021, .021, .021),
               COSTS(18e3, .09, .11, .024, .023, .001)}},
};

/* Like a Jetson Nano whose traits are not known: nothing tells the rules that pinned is uncached.
 */
static const board nano = {
    ZCB_DEVICE_INTEGRATED,
    3,
    {{.name = "pinned"},
     {.name = "managed", .traits = ZCB_TRAIT_COSTLY_HANDOVER | ZCB_TRAIT_ONE_SIDE},
     {.name = "mirror", .traits = ZCB_TRAIT_MIRROR}},
    {.known = {true, true, true},
     .costs = {COSTS(60e3, .25, 6, .12, .12, .12), COSTS(200e3, .2, .3, .2, .2, .05),
               COSTS(120e3, .2, .3, .5, .5, .05)}},
};

static const board mali = {
    .kind = ZCB_DEVICE_INTEGRATED,
    .count = 3,
    .methods = {{.name = "mirror", .traits = ZCB_TRAIT_MIRROR},
                {.name = "import", .traits = ZCB_TRAIT_UPKEEP_AT_FLUSH, .import = import},
                {.name = "allocated", .traits = ZCB_TRAIT_MOVES}},
};

static zcb_ranking ranking;

static const char *choose(const board *on, zcb_need need, bool timed)
{
    need.size = need.size ? need.size : 8 * MIB;
    need.policy = need.policy ? need.policy : ZCB_FASTEST;
    need.timings = timed ? &on->timings : NULL;
    zcb_choose(&need, on->kind, on->methods, on->count, &ranking);
    return ranking.usable ? on->methods[ranking.candidates[0].method].name : "none";
}

#define BY_RULES(on, ...) choose(&(on), (zcb_need){__VA_ARGS__}, false)
#define BY_TIMINGS(on, ...) choose(&(on), (zcb_need){__VA_ARGS__}, true)
#define INPUT .flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_ONCE
#define OUTPUT .flow = ZCB_TO_CPU, .gpu_use = ZCB_USE_ONCE
#define REUSED .flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_MANY, .cpu_use = ZCB_CPU_FILLS

TEST(uncached_pinned_memory_loses_where_the_cpu_reads)
{
    assert_string_equal(BY_RULES(nano, OUTPUT), "pinned");
    assert_false(ranking.candidates[0].measured);
    assert_string_equal(BY_TIMINGS(nano, OUTPUT), "managed");
    assert_true(ranking.candidates[0].measured);
    assert_has(ranking.candidates[0].reason, "timings");
    assert_string_equal(nano.methods[ranking.candidates[2].method].name, "pinned");
    assert_string_equal(BY_TIMINGS(nano, INPUT), "managed");
    assert_string_equal(BY_TIMINGS(nano, INPUT, .cpu_use = ZCB_CPU_FILLS), "pinned");
    assert_false(ranking.candidates[0].measured);
}

TEST(reuse_counts_flip_to_a_copy)
{
    board slow = nano;
    slow.methods[1].missing = "absent";
    assert_string_equal(BY_TIMINGS(slow, REUSED, .gpu_passes = 4), "pinned");
    assert_string_equal(BY_TIMINGS(slow, REUSED, .gpu_passes = 40), "mirror");
    assert_false(ranking.copy_is_a_fallback);
    assert_string_equal(BY_RULES(slow, REUSED, .gpu_passes = 40), "pinned");
}

TEST(fixed_costs_decide_for_small_buffers)
{
    assert_string_equal(BY_RULES(card, REUSED, .gpu_passes = 2, .size = 4096), "mirror");
    assert_string_equal(BY_TIMINGS(card, REUSED, .gpu_passes = 2, .size = 4096), "registered");
    /* With no count there may be enough passes to pay for the copy. */
    assert_string_equal(BY_TIMINGS(card, REUSED, .size = 4096), "mirror");
}

TEST(sparse_use_pays_for_a_whole_copy_but_for_few_shared_bytes)
{
    board slow_link = card;
    slow_link.timings.known[1] = false;
    slow_link.timings.costs[0].gpu_read_ns_per_byte =
        slow_link.timings.costs[0].gpu_pass_ns_per_byte = .1;
    assert_string_equal(BY_TIMINGS(slow_link, INPUT), "mirror");
    assert_string_equal(BY_TIMINGS(slow_link, .flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_SPARSE),
                        "registered");
}

static double jitter(double value, double share, uint32_t *seed)
{
    *seed = *seed * 1664525U + 1013904223U;
    return value * (1 + share * ((double)(*seed >> 8) / (1 << 23) - 1));
}

TEST(noise_does_not_change_a_cards_choices)
{
    const zcb_need needs[] = {{INPUT},
                              {INPUT, .cpu_use = ZCB_CPU_FILLS},
                              {OUTPUT},
                              {REUSED},
                              {REUSED, .gpu_passes = 2},
                              {.flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_SPARSE},
                              {OUTPUT, .gpu_width = ZCB_NARROW},
                              {.flow = ZCB_GPU_ONLY},
                              {0}};
    uint32_t seed = 1;
    for (int trial = 0; trial < 500; trial++) {
        board noisy = card;
        for (zcb_costs *costs = noisy.timings.costs; costs < noisy.timings.costs + 3; costs++) {
            costs->cpu_write_ns_per_byte = jitter(costs->cpu_write_ns_per_byte, .2, &seed);
            costs->cpu_read_ns_per_byte = jitter(costs->cpu_read_ns_per_byte, .3, &seed);
            costs->gpu_read_ns_per_byte = jitter(costs->gpu_read_ns_per_byte, .09, &seed);
            costs->gpu_write_ns_per_byte = jitter(costs->gpu_write_ns_per_byte, .09, &seed);
            costs->gpu_pass_ns_per_byte = jitter(costs->gpu_pass_ns_per_byte, .09, &seed);
        }
        for (size_t i = 0; i < sizeof needs / sizeof *needs; i++)
            assert_string_equal(choose(&noisy, needs[i], true), choose(&card, needs[i], false));
    }
}

TEST(timings_of_wide_kernels_leave_narrow_ones_to_the_rules)
{
    board slow_link = card;
    slow_link.timings.costs[0].gpu_write_ns_per_byte = 1;
    slow_link.timings.costs[1].gpu_write_ns_per_byte = 1;
    assert_string_equal(BY_TIMINGS(slow_link, OUTPUT), "mirror");
    assert_string_not_equal(BY_TIMINGS(slow_link, OUTPUT, .gpu_width = ZCB_NARROW), "mirror");
}

TEST(memory_that_comes_sooner_wins_a_tie_from_its_size_on)
{
    board vulkan = card;
    vulkan.methods[0].name = "cached";
    vulkan.methods[1] = (zcb_method){.name = "imported", .quickest_from = 2 * MIB};
    assert_string_equal(BY_RULES(vulkan, OUTPUT, .size = 2 * MIB), "imported");
    assert_string_equal(BY_RULES(vulkan, OUTPUT, .size = 2 * MIB - 1), "cached");
    assert_string_equal(BY_RULES(vulkan, REUSED), "mirror");
}

TEST(timings_from_a_busy_machine_must_win_by_more)
{
    board busy = nano;
    for (size_t i = 0; i < busy.count; i++)
        busy.timings.costs[i].spread = .4;
    busy.methods[1].missing = "absent";
    assert_string_equal(BY_TIMINGS(busy, REUSED, .gpu_passes = 40), "pinned");
    assert_string_equal(BY_TIMINGS(busy, OUTPUT), "mirror");
}

TEST(timings_move_no_obstacle)
{
    assert_string_equal(BY_TIMINGS(nano, OUTPUT, .flags = ZCB_CONCURRENT_READS), "mirror");
    assert_string_equal(
        BY_TIMINGS(nano, OUTPUT, .flags = ZCB_CONCURRENT_READS, .policy = ZCB_MUST_SHARE),
        "pinned");
    assert_string_equal(BY_TIMINGS(nano, OUTPUT, .policy = ZCB_MUST_COPY), "mirror");
    assert_string_equal(BY_TIMINGS(nano, OUTPUT, .wrapped = true), "mirror");
    assert_string_equal(BY_TIMINGS(nano, OUTPUT, .named = &nano.methods[0]), "pinned");
}

TEST(a_method_with_no_timings_keeps_its_place)
{
    board partly = nano;
    partly.timings.known[0] = false;
    assert_string_equal(BY_TIMINGS(partly, OUTPUT), "pinned");
}

TEST(an_import_ranks_between_allocated_memory_and_the_mirror)
{
    assert_string_equal(BY_RULES(mali, INPUT), "allocated");
    assert_string_equal(mali.methods[ranking.candidates[1].method].name, "import");
    assert_string_equal(BY_RULES(mali, INPUT, .wrapped = true), "import");
    assert_string_equal(BY_RULES(mali, INPUT, .flags = ZCB_FIXED_ADDRESS), "import");
}

TEST(a_prediction_adds_up_the_whole_cycle)
{
    const zcb_costs costs = COSTS(1000, 1, 2, 4, 8, 16);
    zcb_need need = {.size = 100, .gpu_use = ZCB_USE_MANY, .gpu_passes = 3};
    assert_int_equal(zcb_predict(&need, card.methods, &costs), 1000 + 100 * (1 + 2 + 4 + 8 + 32));
    need = (zcb_need){.size = 100, OUTPUT};
    assert_int_equal(zcb_predict(&need, card.methods, &costs), 1000 + 100 * (2 + 8));
    need = (zcb_need){.size = 100, INPUT, .cpu_use = ZCB_CPU_FILLS};
    assert_int_equal(zcb_predict(&need, card.methods, &costs), 1000 + 100 * (1 + 4));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uncached_pinned_memory_loses_where_the_cpu_reads),
        cmocka_unit_test(reuse_counts_flip_to_a_copy),
        cmocka_unit_test(fixed_costs_decide_for_small_buffers),
        cmocka_unit_test(sparse_use_pays_for_a_whole_copy_but_for_few_shared_bytes),
        cmocka_unit_test(noise_does_not_change_a_cards_choices),
        cmocka_unit_test(timings_of_wide_kernels_leave_narrow_ones_to_the_rules),
        cmocka_unit_test(memory_that_comes_sooner_wins_a_tie_from_its_size_on),
        cmocka_unit_test(timings_from_a_busy_machine_must_win_by_more),
        cmocka_unit_test(timings_move_no_obstacle),
        cmocka_unit_test(a_method_with_no_timings_keeps_its_place),
        cmocka_unit_test(an_import_ranks_between_allocated_memory_and_the_mirror),
        cmocka_unit_test(a_prediction_adds_up_the_whole_cycle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
