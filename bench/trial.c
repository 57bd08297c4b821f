#include "bench/trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/failure.h"

bool trial_open(trial *self)
{
    const job *work = self->work;
    rig_progress(self->rig, "preparing", 0);
    self->kernel = runner_find(self->rig->gpu, work->kernel);
    if (!runner_ok(self->kernel != NULL))
        return false;
    unsigned limit = runner_max_group(self->rig->gpu, self->kernel);
    self->group_size = work->group_size < limit ? work->group_size : limit;

    self->received = malloc(work->output.size);
    for (size_t scene = 0; scene < SCENES; scene++) {
        self->inputs[scene] = malloc(work->input.size);
        self->answers[scene] = malloc(work->output.size);
        if (!self->received || !self->inputs[scene] || !self->answers[scene])
            return fail("out of memory for inputs of %zu bytes", work->input.size);
        random_fill(self->inputs[scene], work->input.size, scene);
        if (work->adjust_input)
            work->adjust_input(work, self->inputs[scene]);
        work->compute(work, self->inputs[scene], self->answers[scene]);
    }
    return true;
}

static void summarise(const way *entrant)
{
    bench_row *row = entrant->row;
    row->samples = entrant->spans.count;
    if (!row->samples)
        return;
    row->median_us = series_median(&entrant->spans);
    row->error_us = series_error(&entrant->spans);
    row->cycle_us = series_median(&entrant->cycles);
    row->cpu_us = entrant->total_cpu_us / (double)row->samples;
    row->groups = entrant->setting.groups;
    row->bands = entrant->setting.bands;
}

void trial_close(trial *self)
{
    for (size_t row = 0; row < self->result->row_count; row++) {
        way *entrant = self->ways[row];
        if (entrant) {
            summarise(entrant);
            entrant->steps->close(entrant);
        }
    }
    for (size_t scene = 0; scene < SCENES; scene++) {
        free(self->inputs[scene]);
        free(self->answers[scene]);
    }
    free(self->received);
}

static void drop_out(trial *self, size_t index)
{
    bench_row *row = &self->result->rows[index];
    if (row->outcome != BENCH_WRONG)
        row->outcome = BENCH_SKIPPED;
    snprintf(row->reason, sizeof row->reason, "%s", bench_error());
    if (self->ways[index])
        self->ways[index]->steps->close(self->ways[index]);
    self->ways[index] = NULL;
}

static bool get_buffers(way *entrant)
{
    const way_steps *steps = entrant->steps;
    return steps->get_input(entrant) && (!steps->get_others || steps->get_others(entrant)) &&
           (!steps->explain || steps->explain(entrant));
}

void trial_enter(trial *self, way *entrant, bench_role role, const char *name)
{
    size_t index = self->result->row_count++;
    bench_row *row = &self->result->rows[index];
    row->role = role;
    snprintf(row->way, sizeof row->way, "%s", name);
    self->ways[index] = entrant;
    if (entrant) {
        entrant->trial = self;
        entrant->row = row;
        entrant->setting =
            (setting){job_full_grid(self->work, self->group_size, self->work->items), 1};
    }
    if (!(entrant ? get_buffers(entrant) : fail("out of memory")))
        drop_out(self, index);
}

static bool applies(const route *by, const bench_rig *rig)
{
    return !by->applies || by->applies(rig);
}

/* The row's name has no room to repeat the API's. */
static const char *short_name(const char *method)
{
    const char *dot = method ? strchr(method, '.') : NULL;
    return dot ? dot + 1 : "auto";
}

void trial_enter_all(trial *self, unsigned workloads)
{
    const bench_rig *rig = self->rig;
    way *(*through_zcbuf)(bench_methods) =
        workloads & FOR_RINGS ? ring_way_create : zcbuf_way_create;
    way *(*by_hand)(const recipe *) = workloads & FOR_RINGS ? hand_ring_create : hand_way_create;
    trial_enter(self, through_zcbuf((bench_methods){0}), BENCH_ZCBUF, "zcbuf");
    for (size_t i = 0; i < rig->options->forced_count; i++) {
        bench_methods methods = rig->options->forced[i];
        char name[sizeof self->result->rows->way];
        snprintf(name, sizeof name, "zcbuf:%s,%s", short_name(methods.input),
                 short_name(methods.output));
        trial_enter(self, through_zcbuf(methods), BENCH_FORCED, name);
    }
    for (const recipe *each = rig->driver->recipes; each->name; each++)
        if ((each->workloads & workloads) && applies(each->input, rig) &&
            applies(each->output, rig))
            trial_enter(self, by_hand(each), BENCH_HAND, each->name);
}

bool trial_measure(trial *self, size_t row, sample *taken)
{
    if (!self->ways[row])
        return false;
    if (self->measure(self->ways[row], taken))
        return true;
    drop_out(self, row);
    return false;
}

void trial_enter_learner(trial *self)
{
    const way *described = NULL;
    size_t index = self->result->row_count;
    for (size_t row = 0; row < index; row++)
        if (self->result->rows[row].role == BENCH_ZCBUF)
            described = self->ways[row];
    if (!described)
        return;
    trial_enter(self, learning_way_create(), BENCH_LEARNED, "zcbuf:learn");
    if (self->ways[index])
        self->ways[index]->setting.groups = described->setting.groups;
    sample ignored;
    for (unsigned frame = 0; frame < BENCH_LEARNING_FRAMES; frame++)
        trial_measure(self, index, &ignored);
    if (self->ways[index] && !self->ways[index]->steps->explain(self->ways[index]))
        drop_out(self, index);
}

bool trial_check(way *self)
{
    const uint8_t *received = self->trial->received;
    const uint8_t *answer = self->trial->answers[self->frames++ % SCENES];
    if (memcmp(received, answer, self->trial->work->output.size) == 0)
        return true;
    size_t at = 0;
    while (received[at] == answer[at])
        at++;
    self->row->outcome = BENCH_WRONG;
    return fail("output byte %zu of frame %llu is %d, but the CPU makes it %d", at,
                (unsigned long long)self->frames, received[at], answer[at]);
}

uint32_t way_band_items(const way *self)
{
    return (self->trial->work->items / self->setting.bands / BAND_ITEMS + 1) * BAND_ITEMS;
}

batch way_batch(const way *self, void *queue, uint32_t first, uint32_t end)
{
    const trial *contest = self->trial;
    unsigned full = job_full_grid(contest->work, contest->group_size, end - first);
    return (batch){
        .gpu = contest->rig->gpu,
        .queue = queue,
        .kernel = contest->kernel,
        .grid = {{full < self->setting.groups ? full : self->setting.groups, 1},
                 {contest->group_size, 1}},
        .first = first,
        .end = end,
    };
}
