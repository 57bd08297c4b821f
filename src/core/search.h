/* Decides, from the times of frames, which of a few buffers to mirror, and when to look again.
 * Pure: it reads no clock and asks no driver. */
#ifndef ZCB_CORE_SEARCH_H
#define ZCB_CORE_SEARCH_H

#include <stdbool.h>
#include <stdint.h>

enum {
    ZCB_MAX_SUBJECTS = 8,
    ZCB_MAX_TRIALS = 48,
    ZCB_MAX_TRIES = 9 /* of one trial */
};

/* A bit for each subject: a buffer, or one side of a ring. */
typedef unsigned zcb_subjects;

/* One candidate, and the frames that ran under it. */
typedef struct zcb_trial {
    zcb_subjects mirrored;
    unsigned tries;
    uint64_t ns[ZCB_MAX_TRIES]; /* sorted */
    uint64_t score;
} zcb_trial;

typedef enum zcb_phase {
    ZCB_SEARCHING,
    ZCB_SETTLED,
    ZCB_CHECKING /* whether the work is still the same */
} zcb_phase;

/* Starts as all zero. */
typedef struct zcb_search {
    zcb_phase phase;
    zcb_subjects varied;
    zcb_subjects mirrored; /* in the next frame */

    unsigned frames; /* of this search or check */
    unsigned warm_ups;
    unsigned samples;
    unsigned overruns;

    uint64_t usual_ns; /* 0 if the last search was cut short, or is out of date */
    uint64_t alarming_wait_ns;
    unsigned fruitless; /* searches in a row that changed nothing */
    unsigned frames_to_check;
    int odd_frames; /* in a row: slow ones count up, and fast ones down */
    bool has_settled;
    zcb_subjects settled_on;

    unsigned trial_count;
    zcb_trial trials[ZCB_MAX_TRIALS];
} zcb_search;

/* The subjects have changed. Those that are not varied keep the view that is given here. */
void zcb_search_vary(zcb_search *search, zcb_subjects varied, zcb_subjects mirrored);

bool zcb_search_wants_time(const zcb_search *search);

/* Each frame ends in one of these two. A time of 0 is none. A frame that `overran` took at least
 * that long. */
void zcb_search_timed(zcb_search *search, uint64_t ns, bool overran);
void zcb_search_untimed(zcb_search *search);

/* The CPU waited this long for a frame that was not timed. */
void zcb_search_waited(zcb_search *search, uint64_t ns);

/* Keeps the best that is known so far. */
void zcb_search_give_up(zcb_search *search);

/* The time of the nearest trial in which the subject had its other view, or 0. */
uint64_t zcb_search_rival_ns(const zcb_search *search, zcb_subjects subject);

#endif
