/* Every setting of every way gets a first look. The time that is left goes to the ways that could
 * win, whose settings take turns while the slower ones drop out. None of it counts in the race. */
#include "bench/tune.h"

#include <math.h>
#include <stdlib.h>

#include "bench/failure.h"
#include "bench/meters.h"
#include "bench/race.h"

enum {
    USUAL_BANDS = 3,
    QUICK_GROUPS = 3,
    FIRST_TURNS = 2,
    MAX_TURNS = 41
};

static const unsigned other_band_counts[] = {2, 4, MAX_BANDS};

#define MAX_SETTINGS (1 + MAX_GRIDS + sizeof other_band_counts / sizeof *other_band_counts)

/* Of the race's time. */
#define REFINING_SHARE (1.0 / 3)

/* After n turns, a setting stays in if it is within this / sqrt(n) of the best. */
#define NOISE_ALLOWANCE 0.15

typedef struct candidate {
    setting setting;
    series spans;
    bool out;
} candidate;

typedef struct field {
    candidate all[MAX_SETTINGS];
    size_t count;
    size_t still_in;
    unsigned turns;
    double best_us;
} field;

static void add(field *self, unsigned groups, unsigned bands)
{
    self->all[self->count++].setting = (setting){groups, bands};
    self->still_in++;
}

static void list_settings(field *self, const way *entrant)
{
    const bench_rig *rig = entrant->trial->rig;
    const unsigned *grids = entrant->trial->work->grids;
    unsigned full = entrant->setting.groups;
    unsigned bands = entrant->banded ? USUAL_BANDS : 1;
    add(self, full, bands);
    if (rig->options->quick) {
        add(self, full < QUICK_GROUPS ? full : QUICK_GROUPS, bands);
        return;
    }
    /* A CPU runs a group's threads one after another, so long strides only defeat its caches. */
    size_t tries = rig->info.kind == ZCB_DEVICE_CPU ? 1 : MAX_GRIDS;
    for (size_t i = 0; i < tries && grids[i]; i++)
        if (grids[i] < full)
            add(self, grids[i], bands);
    for (size_t i = 0; entrant->banded && i < sizeof other_band_counts / sizeof(unsigned); i++)
        add(self, full, other_band_counts[i]);
}

/* Noise only ever adds time, so of an even count this takes the lower middle. */
static double score(const candidate *one)
{
    return one->spans.values[(one->spans.count - 1) / 2];
}

static void keep_the_best(field *self, way *entrant)
{
    self->best_us = INFINITY;
    for (const candidate *one = self->all; one < self->all + self->count; one++) {
        if (!one->out && score(one) < self->best_us) {
            self->best_us = score(one);
            entrant->setting = one->setting;
        }
    }
    /* Two frames in a row can both be disturbed, so the first look only removes clear losers. */
    double allowance = self->turns <= FIRST_TURNS ? 0.5 : NOISE_ALLOWANCE / sqrt(self->turns);
    for (candidate *one = self->all; one < self->all + self->count; one++) {
        if (!one->out && score(one) > self->best_us * (1 + allowance)) {
            one->out = true;
            self->still_in--;
        }
    }
}

/* An untimed frame, and then FIRST_TURNS frames for each setting that is still in. */
static void take_turns(trial *contest, size_t row, field *self)
{
    sample taken;
    if (!trial_measure(contest, row, &taken))
        return;
    for (unsigned turn = 0; turn < FIRST_TURNS; turn++, self->turns++) {
        for (candidate *one = self->all; one < self->all + self->count; one++) {
            if (one->out)
                continue;
            contest->ways[row]->setting = one->setting;
            if (!trial_measure(contest, row, &taken))
                return;
            series_add(&one->spans, taken.span_us);
        }
    }
    keep_the_best(self, contest->ways[row]);
}

/* One more visit to each way that could win and is undecided. False if there is none. */
static bool refine(trial *contest, field *fields)
{
    size_t rows = contest->result->row_count;
    double best_us = INFINITY;
    for (size_t row = 0; row < rows; row++)
        if (sets_the_pace(contest->ways[row]))
            best_us = fmin(best_us, fields[row].best_us);

    bool visited = false;
    for (size_t row = 0; row < rows; row++) {
        field *own = &fields[row];
        if (contest->ways[row] && own->still_in > 1 && own->turns < MAX_TURNS &&
            is_contender(contest->ways[row], own->best_us, best_us)) {
            take_turns(contest, row, own);
            visited = true;
        }
    }
    return visited;
}

bool tune(trial *contest)
{
    size_t rows = contest->result->row_count;
    field *fields = calloc(rows, sizeof *fields);
    if (!fields)
        return fail("out of memory");
    for (size_t row = 0; row < rows; row++) {
        rig_progress(contest->rig, "tuning", 0.5 * (double)row / (double)rows);
        if (contest->ways[row]) {
            list_settings(&fields[row], contest->ways[row]);
            take_turns(contest, row, &fields[row]);
        }
    }

    double start = wall_us();
    double limit = contest->rig->race_us * REFINING_SHARE;
    while (wall_us() - start < limit && refine(contest, fields))
        rig_progress(contest->rig, "tuning", 0.5 + 0.5 * (wall_us() - start) / limit);
    free(fields);
    return true;
}
