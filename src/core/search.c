#include "core/search.h"

#include <stddef.h>

enum {
    /* The first frame loads the kernels, and the second is the first with its copies foreseen. */
    WARM_UPS = 2,
    FEW_SUBJECTS = 3,
    SAMPLES_FOR_FEW = 17,
    SAMPLES_FOR_EACH_MORE = 5,
    MOST_FRAMES = 64,
    MOST_OVERRUNS = 3,

    HOPELESS_FACTOR = 8,
    SPIKE_PERCENT = 125,
    WORTH_A_CHANGE_PERCENT = 102,

    CHECK_INTERVAL = 64,
    MOST_DOUBLINGS = 6,
    ODD_PERCENT = 140,
    ODD_FRAMES_FOR_A_CHANGE = 4,
    ALARMING_WAIT_FACTOR = 3,
};

_Static_assert(SAMPLES_FOR_FEW + SAMPLES_FOR_EACH_MORE * (ZCB_MAX_SUBJECTS - FEW_SUBJECTS) <=
                   ZCB_MAX_TRIALS,
               "each sample may be of a new trial");

static bool exceeds(uint64_t ns, uint64_t other_ns, unsigned percent)
{
    return ns * 100 > other_ns * percent;
}

static unsigned count_of(zcb_subjects subjects)
{
    return (unsigned)__builtin_popcount(subjects);
}

/* trial_count if there is none. */
static unsigned index_of(const zcb_search *search, zcb_subjects mirrored)
{
    unsigned index = 0;
    while (index < search->trial_count && search->trials[index].mirrored != mirrored)
        index++;
    return index;
}

/* Disturbances only add time, so this mean leaves out the slowest third, and any spike. */
static uint64_t score_of(const zcb_trial *trial)
{
    uint64_t sum = trial->ns[0];
    unsigned count = 1;
    while (count < trial->tries - trial->tries / 3 &&
           !exceeds(trial->ns[count], trial->ns[0], SPIKE_PERCENT))
        sum += trial->ns[count++];
    return sum / count;
}

static void record(zcb_search *search, uint64_t ns)
{
    zcb_trial *trial = &search->trials[index_of(search, search->mirrored)];
    if (trial == &search->trials[search->trial_count]) {
        *trial = (zcb_trial){.mirrored = search->mirrored};
        search->trial_count++;
    }
    unsigned at = trial->tries++;
    for (; at && trial->ns[at - 1] > ns; at--)
        trial->ns[at] = trial->ns[at - 1];
    trial->ns[at] = ns;
    trial->score = score_of(trial);
    search->samples++;
}

static const zcb_trial *best_of(const zcb_search *search)
{
    const zcb_trial *best = search->trials;
    for (unsigned i = 1; i < search->trial_count; i++)
        best = search->trials[i].score < best->score ? &search->trials[i] : best;
    return best;
}

/* The more often a trial has run, the less of its lag can be noise. */
static bool is_contender(const zcb_trial *trial, const zcb_trial *best)
{
    unsigned reach_percent = trial->tries <= 1 ? 200 : trial->tries == 2 ? 125 : 110;
    return !exceeds(trial->score, best->score, reach_percent);
}

/* The subjects whose other view was so bad that no change to the rest could make up for it. */
static zcb_subjects hopeless_changes(const zcb_search *search, const zcb_trial *from)
{
    zcb_subjects hopeless = 0;
    const zcb_trial *end = search->trials + search->trial_count;
    for (const zcb_trial *good = search->trials; good < end; good++) {
        for (const zcb_trial *bad = search->trials; bad < end; bad++) {
            zcb_subjects change = good->mirrored ^ bad->mirrored;
            if (count_of(change) == 1 && bad->score > good->score * HOPELESS_FACTOR)
                hopeless |= change & (from->mirrored ^ bad->mirrored);
        }
    }
    return hopeless;
}

static bool pick_new_neighbour(zcb_search *search, const zcb_trial *from)
{
    zcb_subjects open = search->varied & ~hopeless_changes(search, from);
    for (zcb_subjects subject = 1; subject <= open; subject <<= 1) {
        if (open & subject && index_of(search, from->mirrored ^ subject) == search->trial_count) {
            search->mirrored = from->mirrored ^ subject;
            return true;
        }
    }
    return false;
}

/* False if another frame could not change the outcome. */
static bool pick_next(zcb_search *search)
{
    /* All is measured against the first trial, so one disturbed frame must not condemn it. */
    if (search->samples < 2)
        return true;
    const zcb_trial *best = best_of(search);
    if (pick_new_neighbour(search, best))
        return true;
    const zcb_trial *least_tried = best;
    unsigned contenders = 0;
    for (const zcb_trial *each = search->trials; each < search->trials + search->trial_count;
         each++) {
        if (!is_contender(each, best))
            continue;
        /* Sharing both the input and the output can gain much where sharing one gains nothing. */
        if (count_of(search->varied) <= FEW_SUBJECTS && pick_new_neighbour(search, each))
            return true;
        contenders++;
        if (each->tries < least_tried->tries ||
            (each->tries == least_tried->tries && each->score < least_tried->score))
            least_tried = each;
    }
    search->mirrored = least_tried->mirrored;
    /* Later checks need more than one frame to compare with. */
    return least_tried->tries < (contenders > 1 ? ZCB_MAX_TRIES : 3);
}

static void rest(zcb_search *search)
{
    search->phase = ZCB_SETTLED;
    search->frames_to_check = (unsigned)CHECK_INTERVAL << search->fruitless;
}

static void settle(zcb_search *search, bool complete)
{
    search->usual_ns = 0;
    if (search->trial_count) {
        const zcb_trial *first = search->trials;
        const zcb_trial *best = best_of(search);
        best = exceeds(first->score, best->score, WORTH_A_CHANGE_PERCENT) ? best : first;
        search->mirrored = best->mirrored;
        search->usual_ns = complete ? best->score : 0;
    }
    if (complete && !(search->has_settled && search->mirrored == search->settled_on))
        search->fruitless = 0;
    else if (search->fruitless < MOST_DOUBLINGS)
        search->fruitless++;
    search->has_settled = complete;
    search->settled_on = search->mirrored;
    search->alarming_wait_ns = search->usual_ns * ALARMING_WAIT_FACTOR;
    rest(search);
}

static void enter(zcb_search *search, zcb_phase phase)
{
    search->phase = phase;
    search->frames = search->overruns = search->warm_ups = 0;
    search->odd_frames = 0;
    if (phase == ZCB_SEARCHING)
        search->trial_count = search->samples = 0;
}

void zcb_search_vary(zcb_search *search, zcb_subjects varied, zcb_subjects mirrored)
{
    search->varied = varied;
    search->mirrored = mirrored;
    search->trial_count = search->samples = 0;
    search->usual_ns = 0;
    search->has_settled = false;
    /* Buffers that come and go with every frame must not keep the search going for ever. */
    if (search->phase != ZCB_SEARCHING && search->fruitless) {
        search->phase = ZCB_SETTLED;
        return;
    }
    if (search->phase != ZCB_SEARCHING)
        enter(search, ZCB_SEARCHING);
    search->warm_ups = WARM_UPS;
}

bool zcb_search_wants_time(const zcb_search *search)
{
    return search->phase != ZCB_SETTLED && search->varied && search->warm_ups < WARM_UPS;
}

void zcb_search_give_up(zcb_search *search)
{
    if (search->phase == ZCB_SEARCHING) {
        settle(search, false);
    } else if (search->phase == ZCB_CHECKING) {
        search->fruitless += search->fruitless < MOST_DOUBLINGS ? 1 : 0;
        rest(search);
    }
}

static void explore(zcb_search *search, uint64_t ns)
{
    unsigned subjects = count_of(search->varied);
    unsigned budget = SAMPLES_FOR_FEW;
    budget += subjects > FEW_SUBJECTS ? SAMPLES_FOR_EACH_MORE * (subjects - FEW_SUBJECTS) : 0;
    record(search, ns);
    if (search->samples >= budget || !pick_next(search))
        settle(search, true);
}

static void check(zcb_search *search, uint64_t ns)
{
    int odd = search->odd_frames;
    if (odd >= 0 && exceeds(ns, search->usual_ns, ODD_PERCENT))
        odd++;
    else if (odd <= 0 && exceeds(search->usual_ns, ns, ODD_PERCENT))
        odd--;
    else
        odd = 0;
    search->odd_frames = odd;
    if (!odd)
        rest(search);
    else if (odd == ODD_FRAMES_FOR_A_CHANGE || odd == -ODD_FRAMES_FOR_A_CHANGE)
        enter(search, ZCB_SEARCHING);
}

void zcb_search_timed(zcb_search *search, uint64_t ns, bool overran)
{
    if (search->phase == ZCB_SETTLED)
        return;
    search->frames++;
    search->overruns += overran ? 1 : 0;
    if (search->warm_ups)
        search->warm_ups--;
    else if (ns && search->phase == ZCB_SEARCHING)
        explore(search, ns);
    else if (ns)
        check(search, ns);
    if (search->frames >= MOST_FRAMES || search->overruns >= MOST_OVERRUNS || !search->varied)
        zcb_search_give_up(search);
}

void zcb_search_untimed(zcb_search *search)
{
    if (search->phase != ZCB_SETTLED || --search->frames_to_check)
        return;
    /* One long wait must not silence the alarm for good. */
    if (search->alarming_wait_ns > search->usual_ns * ALARMING_WAIT_FACTOR)
        search->alarming_wait_ns -= search->alarming_wait_ns / 8;
    search->frames_to_check = CHECK_INTERVAL;
    enter(search, search->usual_ns ? ZCB_CHECKING : ZCB_SEARCHING);
}

void zcb_search_waited(zcb_search *search, uint64_t ns)
{
    if (search->phase != ZCB_SETTLED || !search->usual_ns || ns <= search->alarming_wait_ns)
        return;
    /* Where frames queue behind each other, long waits are the rule. */
    search->alarming_wait_ns = 2 * ns;
    enter(search, ZCB_CHECKING);
}

uint64_t zcb_search_rival_ns(const zcb_search *search, zcb_subjects subject)
{
    uint64_t ns = 0;
    unsigned nearest = ZCB_MAX_SUBJECTS + 1;
    for (unsigned i = 0; i < search->trial_count; i++) {
        zcb_subjects change = search->trials[i].mirrored ^ search->mirrored;
        if (change & subject && count_of(change) < nearest) {
            nearest = count_of(change);
            ns = search->trials[i].score;
        }
    }
    return ns;
}
