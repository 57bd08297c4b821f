#include "core/study.h"

#include <pthread.h>
#include <stdlib.h>

#include "core/error.h"

enum {
    MOST_USES_IN_A_FRAME = 512,
    FRAMES_WITHOUT_A_MIRROR = 4096,
    NS_PER_US = 1000
};

typedef struct frame {
    zcb_subjects seen;
    unsigned uses;
    uint64_t ns;
    bool spoiled;
    bool overran;
} frame;

struct zcb_study {
    pthread_mutex_t lock;
    zcb_subjects seated;
    zcb_subjects twinless;
    unsigned frames_to_retry; /* the twins */
    zcb_subjects seen_untimed;
    frame frame;
    unsigned running; /* timed uses */
    uint64_t started;
    zcb_search search;
    size_t buffers[ZCB_MAX_SUBJECTS];
};

static zcb_study *lock(zcb_seat seat)
{
    pthread_mutex_lock(&seat.study->lock);
    return seat.study;
}

static void unlock(zcb_study *study)
{
    pthread_mutex_unlock(&study->lock);
}

static size_t *buffers_of(zcb_seat seat)
{
    return &seat.study->buffers[__builtin_ctz(seat.subject)];
}

static void vary(zcb_study *study, zcb_subjects mirrored)
{
    zcb_subjects varied = study->seated & ~study->twinless;
    zcb_search_vary(&study->search, varied, mirrored & varied);
}

static bool take_seat(zcb_study *study, bool mirror_first, zcb_seat *seat)
{
    pthread_mutex_lock(&study->lock);
    zcb_subjects subject = ~study->seated & (study->seated + 1);
    bool has_room = subject < 1U << ZCB_MAX_SUBJECTS;
    if (has_room) {
        *seat = (zcb_seat){study, subject};
        *buffers_of(*seat) = 1;
        study->seated |= subject;
        vary(study, study->search.mirrored | (mirror_first ? subject : 0));
    }
    unlock(study);
    return has_room;
}

bool zcb_study_join(zcb_study *study, bool mirror_first, zcb_seat *seat)
{
    if (study && take_seat(study, mirror_first, seat))
        return true;
    zcb_study *made = calloc(1, sizeof *made);
    if (!made)
        return false;
    pthread_mutex_init(&made->lock, NULL);
    return take_seat(made, mirror_first, seat);
}

void zcb_study_share_seat(zcb_seat seat)
{
    zcb_study *study = lock(seat);
    ++*buffers_of(seat);
    unlock(study);
}

void zcb_study_leave(zcb_seat seat)
{
    zcb_study *study = lock(seat);
    if (--*buffers_of(seat) == 0) {
        study->seated &= ~seat.subject;
        study->twinless &= ~seat.subject;
        study->frame.seen &= ~seat.subject;
        vary(study, study->search.mirrored);
    }
    bool empty = !study->seated;
    unlock(study);
    if (empty) {
        pthread_mutex_destroy(&study->lock);
        free(study);
    }
}

void zcb_study_return(zcb_seat seat)
{
    zcb_study *study = lock(seat);
    const frame *last = &study->frame;
    if (last->seen & seat.subject) {
        bool overlaps = study->running != 0;
        zcb_search_timed(&study->search, last->spoiled || overlaps ? 0 : last->ns, last->overran);
        study->frame = (frame){.spoiled = overlaps};
    }
    unlock(study);
}

static zcb_orders orders_for(zcb_seat seat)
{
    const zcb_study *study = seat.study;
    return (zcb_orders){.mirror = (study->search.mirrored & seat.subject) != 0,
                        .searching = study->search.phase == ZCB_SEARCHING,
                        .settled = study->search.phase == ZCB_SETTLED,
                        .timed = zcb_search_wants_time(&study->search) && !study->frame.spoiled &&
                                 !study->frame.overran};
}

zcb_orders zcb_study_begin(zcb_seat seat)
{
    zcb_study *study = lock(seat);
    study->frame.seen |= seat.subject;
    /* The CPU never comes back to these buffers, so there are no frames to compare. */
    if (++study->frame.uses > MOST_USES_IN_A_FRAME)
        zcb_search_give_up(&study->search);
    if (study->search.phase == ZCB_SETTLED)
        study->frame = (frame){0};
    zcb_orders orders = orders_for(seat);
    unlock(study);
    return orders;
}

void zcb_study_start_clock(zcb_seat seat, uint64_t now)
{
    zcb_study *study = lock(seat);
    if (study->running++ == 0)
        study->started = now;
    unlock(study);
}

void zcb_study_stop_clock(zcb_seat seat, uint64_t now)
{
    zcb_study *study = lock(seat);
    if (--study->running == 0 && now > study->started)
        study->frame.ns += now - study->started;
    unlock(study);
}

void zcb_study_spoil(zcb_seat seat)
{
    zcb_study *study = lock(seat);
    study->frame.spoiled |= study->frame.seen != 0;
    unlock(study);
}

void zcb_study_overrun(zcb_seat seat)
{
    zcb_study *study = lock(seat);
    study->frame.overran = true;
    unlock(study);
}

void zcb_study_forgo_mirror(zcb_seat seat)
{
    zcb_study *study = lock(seat);
    study->twinless |= seat.subject;
    study->frames_to_retry = FRAMES_WITHOUT_A_MIRROR;
    vary(study, study->search.mirrored);
    unlock(study);
}

static void count_untimed_frame(zcb_study *study)
{
    study->seen_untimed = 0;
    zcb_search_untimed(&study->search);
    if (study->twinless && --study->frames_to_retry == 0) {
        study->twinless = 0;
        vary(study, study->search.mirrored);
    }
}

zcb_orders zcb_study_end(zcb_seat seat, bool timed, bool came_from_cpu, uint64_t waited_ns)
{
    zcb_study *study = lock(seat);
    if (!timed && study->search.phase == ZCB_SETTLED) {
        if (came_from_cpu && study->seen_untimed & seat.subject)
            count_untimed_frame(study);
        study->seen_untimed |= seat.subject;
        zcb_search_waited(&study->search, waited_ns);
    } else if (!timed && study->frame.seen && !study->frame.overran) {
        study->frame.spoiled = true;
    }
    zcb_orders orders = orders_for(seat);
    unlock(study);
    return orders;
}

static const char *view_name(bool mirrored)
{
    return mirrored ? "mirrored" : "shared";
}

void zcb_study_explain(zcb_seat seat, bool mirrored, char *text, size_t capacity)
{
    zcb_study *study = lock(seat);
    const zcb_search *search = &study->search;
    bool chosen = orders_for(seat).mirror;
    uint64_t rival_ns = zcb_search_rival_ns(search, seat.subject);
    if (study->twinless & seat.subject)
        zcb_append(text, capacity, "not learning for now: there was no memory for a mirror");
    else if (search->phase == ZCB_SEARCHING)
        zcb_append(text, capacity, "learning: %u frames timed so far", search->samples);
    else if (!search->usual_ns || !rival_ns)
        zcb_append(text, capacity,
                   "not learning for now: its frames could not be timed, or the buffers in them "
                   "changed");
    else
        zcb_append(text, capacity, "learned: %llu us %s against %llu us %s",
                   (unsigned long long)(search->usual_ns / NS_PER_US), view_name(chosen),
                   (unsigned long long)(rival_ns / NS_PER_US), view_name(!chosen));
    if (search->phase != ZCB_SEARCHING && chosen != mirrored)
        zcb_append(text, capacity, "; still %s, until a GPU bracket finds it idle",
                   view_name(mirrored));
    unlock(study);
}
