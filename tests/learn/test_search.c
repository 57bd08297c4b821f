/* The search alone, on made-up times. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/search.h"

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

enum {
    INPUT = 1,
    OUTPUT = 2,
    THIRD = 4,
    FRAMES_TO_LEARN = 20,
    SEEDS = 1000
};

/* Microseconds, by the subjects that are mirrored. Those of two subjects are an H100's. */
typedef struct work {
    const char *name;
    zcb_subjects subjects;
    unsigned us[8];
} work;

static const work small_frames = {"gray 720p", 3, {97, 137, 114, 148}};
static const work medium_frames = {"gray 1080p", 3, {205, 270, 235, 268}};
static const work large_frames = {"gray 4K", 3, {670, 842, 800, 856}};
static const work narrow_frames = {"byte-wide 4K", 3, {910, 1034, 870, 849}};
static const work sparse = {"sparse", 3, {76, 275, 80, 273}};
static const work product = {"matrix product", 3, {22900, 696, 23200, 790}};
static const work passes = {"passes", 3, {2950, 311, 2960, 323}};
static const work weights = {"weights", 7, {5000, 5050, 5030, 5090, 300, 350, 335, 390}};
static const work three_streams = {"three streams", 7, {200, 260, 240, 275, 235, 280, 262, 290}};

typedef struct run {
    zcb_search search;
    uint64_t random;
    unsigned scatter_percent;
    unsigned spikes_percent;
    unsigned frames_under[8];
    unsigned timed_frames;
    unsigned searches;
} run;

static run start(const work *job, zcb_subjects mirrored, uint64_t seed, unsigned scatter_percent)
{
    run self = {.random = seed, .scatter_percent = scatter_percent};
    zcb_search_vary(&self.search, job->subjects, mirrored);
    return self;
}

static uint64_t draw(run *self, uint64_t bound)
{
    self->random = self->random * 6364136223846793005U + 1442695040888963407U;
    return (self->random >> 33) % bound;
}

static uint64_t time_frame(run *self, const work *job)
{
    uint64_t scatter = (uint64_t)10 * self->scatter_percent;
    uint64_t ns = job->us[self->search.mirrored] * (1000 - scatter + draw(self, 2 * scatter + 1));
    return draw(self, 100) < self->spikes_percent ? 3 * ns : ns;
}

static void play(run *self, const work *job, unsigned frames)
{
    zcb_search *search = &self->search;
    while (frames--) {
        zcb_phase before = search->phase;
        uint64_t ns = time_frame(self, job);
        self->frames_under[search->mirrored]++;
        if (before == ZCB_SETTLED) {
            zcb_search_untimed(search);
            zcb_search_waited(search, ns);
        } else {
            self->timed_frames++;
            zcb_search_timed(search, zcb_search_wants_time(search) ? ns : 0, false);
        }
        self->searches += before != ZCB_SEARCHING && search->phase == ZCB_SEARCHING ? 1 : 0;
    }
}

static bool is_near_best(const run *self, const work *job)
{
    for (zcb_subjects other = 0; other <= job->subjects; other++) {
        if (job->us[self->search.mirrored] * 100 > job->us[other] * 105)
            return false;
    }
    return true;
}

static void it_settles_near_the_best_within_20_noisy_frames(void **state)
{
    (void)state;
    const work *jobs[] = {&small_frames, &medium_frames, &large_frames, &narrow_frames, &sparse,
                          &product,      &passes,        &weights,      &three_streams};
    for (size_t i = 0; i < COUNT(jobs); i++) {
        unsigned misses = 0;
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            run self = start(jobs[i], seed % 2 ? jobs[i]->subjects : 0, seed, 8);
            /* A frame's time is known only when the next begins. */
            play(&self, jobs[i], FRAMES_TO_LEARN - 1);
            assert_int_equal(self.search.phase, ZCB_SETTLED);
            misses += is_near_best(&self, jobs[i]) ? 0 : 1;
        }
        print_message("%s: %u of %d runs end over 1.05x\n", jobs[i]->name, misses, SEEDS);
        assert_true(misses <= SEEDS / 20);
    }
}

static void a_plainly_bad_view_gets_one_frame(void **state)
{
    (void)state;
    run self = start(&product, INPUT | OUTPUT, 1, 8);
    play(&self, &product, 1000);
    assert_int_equal(self.frames_under[0] + self.frames_under[OUTPUT], 1);

    self = start(&sparse, 0, 1, 8);
    play(&self, &sparse, 1000);
    assert_int_equal(self.frames_under[INPUT], 1);
    assert_true(self.frames_under[INPUT | OUTPUT] <= 1);
}

static void each_new_trial_changes_one_subject_of_an_earlier_one(void **state)
{
    (void)state;
    run self = start(&three_streams, 7, 1, 8);
    play(&self, &three_streams, FRAMES_TO_LEARN);
    const zcb_trial *trials = self.search.trials;
    assert_int_equal(self.search.trial_count, 8);
    for (unsigned i = 1; i < self.search.trial_count; i++) {
        bool has_neighbour = false;
        for (unsigned earlier = 0; earlier < i; earlier++)
            has_neighbour |= __builtin_popcount(trials[i].mirrored ^ trials[earlier].mirrored) == 1;
        assert_true(has_neighbour);
    }
}

static void a_subject_that_is_not_varied_keeps_its_view(void **state)
{
    (void)state;
    run self = {0};
    zcb_search_vary(&self.search, INPUT | OUTPUT, INPUT | OUTPUT | THIRD);
    play(&self, &three_streams, FRAMES_TO_LEARN);
    assert_int_equal(self.search.mirrored, THIRD);
    for (zcb_subjects mirrored = 0; mirrored < THIRD; mirrored++)
        assert_int_equal(self.frames_under[mirrored], 0);
}

static void slow_first_frames_do_not_count(void **state)
{
    (void)state;
    run self = start(&small_frames, 0, 1, 0);
    zcb_search_timed(&self.search, 90000000, false);
    zcb_search_timed(&self.search, 900000, false);
    play(&self, &small_frames, FRAMES_TO_LEARN);
    assert_int_equal(self.search.mirrored, 0);
    assert_int_equal(self.search.usual_ns, 97000);
    assert_int_equal(zcb_search_rival_ns(&self.search, INPUT), 137000);
    assert_int_equal(zcb_search_rival_ns(&self.search, OUTPUT), 114000);
}

static void one_stalled_frame_does_not_condemn_the_first_view(void **state)
{
    (void)state;
    const work stalled = {"stalled", 3, {90000, 90000, 90000, 90000}};
    run self = start(&sparse, 0, 1, 0);
    play(&self, &sparse, 2);
    play(&self, &stalled, 1);
    play(&self, &sparse, FRAMES_TO_LEARN);
    assert_int_equal(self.search.mirrored, 0);
}

static void it_looks_again_when_the_work_changes(void **state)
{
    (void)state;
    run self = start(&small_frames, INPUT | OUTPUT, 1, 5);
    play(&self, &small_frames, 30);
    assert_int_equal(self.search.mirrored, 0);

    /* Long waits give slower work away at once, and faster work is found at the next check. */
    play(&self, &product, 25);
    assert_int_equal(self.search.mirrored, INPUT);
    play(&self, &small_frames, 90);
    assert_int_equal(self.search.mirrored, 0);
    assert_int_equal(self.searches, 2);
}

static void noise_starts_no_search(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        run self = start(&narrow_frames, INPUT | OUTPUT, seed, 10);
        play(&self, &narrow_frames, FRAMES_TO_LEARN);
        self.spikes_percent = 2;
        self.timed_frames = 0;
        play(&self, &narrow_frames, 20000);
        assert_int_equal(self.searches, 0);
        assert_in_range(self.timed_frames, 20000 / 100, 20000 / 40);
    }
}

static void searches_that_change_nothing_grow_rare(void **state)
{
    (void)state;
    run self = start(&small_frames, 0, 1, 0);
    for (unsigned turn = 0; turn < 200; turn++)
        play(&self, turn % 2 ? &medium_frames : &small_frames, 100);
    assert_in_range(self.searches, 1, 25);
}

static void frames_that_cannot_be_timed_end_the_search(void **state)
{
    (void)state;
    for (int overran = 0; overran < 2; overran++) {
        run self = start(&sparse, INPUT, 1, 0);
        for (unsigned frame = 0; frame < (overran ? 3 : 64); frame++) {
            assert_int_equal(self.search.phase, ZCB_SEARCHING);
            zcb_search_timed(&self.search, 0, overran);
        }
        assert_false(zcb_search_wants_time(&self.search));
        assert_int_equal(self.search.mirrored, INPUT);
        play(&self, &sparse, 150);
        assert_true(self.search.usual_ns && is_near_best(&self, &sparse));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_settles_near_the_best_within_20_noisy_frames),
        cmocka_unit_test(a_plainly_bad_view_gets_one_frame),
        cmocka_unit_test(each_new_trial_changes_one_subject_of_an_earlier_one),
        cmocka_unit_test(a_subject_that_is_not_varied_keeps_its_view),
        cmocka_unit_test(slow_first_frames_do_not_count),
        cmocka_unit_test(one_stalled_frame_does_not_condemn_the_first_view),
        cmocka_unit_test(it_looks_again_when_the_work_changes),
        cmocka_unit_test(noise_starts_no_search),
        cmocka_unit_test(searches_that_change_nothing_grow_rare),
        cmocka_unit_test(frames_that_cannot_be_timed_end_the_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
