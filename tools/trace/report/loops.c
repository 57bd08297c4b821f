/* Finds frame loops from how often each call was made, and when first and last.
 *
 * A loop forms round a busy kernel, from the calls that go on for as long as it does. The end of a
 * span tells more than its start, which a warm-up frame or a kernel's compilation may stretch. */
#include <stdlib.h>

#include "tools/trace/report/context.h"

/* In one process. It keeps the search linear, and the busiest kernels come first. */
#define MOST_LOOPS 64

/* The sites of one call in one process. They differ in flags or alignment. */
typedef struct series {
    size_t process;
    size_t call;
    trace_kind kind;
    trace_tally tally;
    bool blocks;
    const frame_loop *loop;
    bool taken;
} series;

static int compare_calls(const void *left, const void *right)
{
    const series *one = left, *other = right;
    int order = COMPARE(one->process, other->process);
    return order ? order : COMPARE(one->call, other->call);
}

static int compare_counts(const void *left, const void *right)
{
    const series *one = left, *other = right;
    int order = COMPARE(one->tally.count, other->tally.count);
    return order ? order : COMPARE(one->call, other->call);
}

/* Those that repeat, in the order of compare_calls. */
static size_t gather_series(const trace_run *run, const run_context *context, series *all)
{
    size_t count = 0;
    for (size_t i = 0; i < run->site_count; i++) {
        const trace_site *site = &run->sites[i];
        if (site_succeeded(site) && (site->kind.action != TRACE_KERNEL || is_launch(site)))
            all[count++] = (series){.process = site->process,
                                    .call = context->sites[i].call,
                                    .kind = site->kind,
                                    .tally = site->tally,
                                    .blocks = is_blocking(&site->kind)};
    }
    qsort(all, count, sizeof *all, compare_calls);
    size_t kept = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        series sum = all[end++];
        for (; end < count && !compare_calls(&sum, &all[end]); end++) {
            tally_add(&sum.tally, &all[end].tally);
            sum.blocks |= all[end].blocks;
        }
        if (sum.tally.count >= FEWEST_FRAMES)
            all[kept++] = sum;
    }
    return kept;
}

static uint64_t overlap(const trace_tally *one, const trace_tally *other)
{
    return minus(lesser(one->last_ns, other->last_ns), greater(one->first_ns, other->first_ns));
}

static bool runs_with(const trace_tally *call, const trace_tally *kernel)
{
    uint64_t shared_ns = overlap(call, kernel);
    uint64_t early_end_ns = minus(kernel->last_ns, call->last_ns);
    /* What starts late follows a warm-up, or else is a phase of its own and ends early too. */
    bool starts_late = minus(call->first_ns, kernel->first_ns) > shared_ns;
    return shared_ns && early_end_ns <= (starts_late ? shared_ns / 4 : shared_ns);
}

/* A helper that loads many weights, and is called again later, spans the loop as well. */
static bool is_mostly_set_up(const trace_tally *call, const trace_tally *kernel, uint64_t frames)
{
    return minus(kernel->first_ns, call->first_ns) > overlap(call, kernel) / 4 &&
           call->count / 4 > frames && call->count % frames;
}

static bool obtains_memory(const series *member)
{
    return member->kind.action == TRACE_ALLOCATE || member->kind.action == TRACE_IMPORT;
}

static bool only_waits(const series *member)
{
    return member->kind.action == TRACE_WAIT;
}

/* Whether the launches come out even over so many frames, give or take a warm-up. */
static bool divides(uint64_t frames, uint64_t launches)
{
    uint64_t rest = launches % frames;
    return rest <= greater(1, frames / 10) || rest == launches / frames;
}

/* Many programs wait only when they find the work unfinished, and such a count says nothing. */
static bool is_steady(series *const *members, size_t count, size_t index, uint64_t launches)
{
    uint64_t own = members[index]->tally.count;
    if (!only_waits(members[index]) || divides(own, launches))
        return true;
    for (size_t i = 0; i < count; i++) {
        if (!only_waits(members[i]) && members[i]->tally.count == own)
            return true;
    }
    return false;
}

/* Most calls are made once a frame, so the commonest count is taken, and the least of equals. The
 * members are in the order of their counts. */
static uint64_t count_frames(series *const *members, size_t count, uint64_t launches)
{
    size_t busiest = count;
    for (size_t i = 0; i < count; i++)
        busiest = members[i]->blocks ? i : busiest;
    if (busiest == count)
        return 0;
    bool steady = is_steady(members, count, busiest, launches);
    uint64_t most = steady ? lesser(members[busiest]->tally.count, launches) : launches;

    uint64_t frames = most;
    size_t most_votes = 0, votes = 0;
    for (size_t i = 0, end = 0; i < count && members[i]->tally.count <= most; i++) {
        uint64_t candidate = members[i]->tally.count;
        for (; end < count && fills_frames(candidate, members[end]->tally.count); end++)
            votes += !obtains_memory(members[end]);
        if (obtains_memory(members[i]))
            continue;
        bool is_likely = only_waits(members[i])
                             ? steady && i == busiest
                             : members[i]->blocks || divides(candidate, launches);
        if (is_likely && votes > most_votes) {
            most_votes = votes;
            frames = candidate;
        }
        votes--;
    }
    return frames;
}

/* Uploads that a kernel converts one by one repeat like frames. But they bring nothing back, and
 * the real work comes after them. */
static bool only_loads(series *const *members, size_t count, const process_activity *process)
{
    bool uploads = false;
    uint64_t last_ns = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_inbound(&members[i]->kind))
            return false;
        uploads |= members[i]->kind.action == TRACE_COPY_TO_DEVICE;
        if (members[i]->kind.action == TRACE_KERNEL)
            last_ns = greater(last_ns, members[i]->tally.last_ns);
    }
    return uploads && process->kernels.last_ns > last_ns;
}

static void form_loop(run_context *context, const series *kernel, series *const *members,
                      size_t count)
{
    uint64_t frames = count_frames(members, count, kernel->tally.count);
    if (!frames || only_loads(members, count, &context->processes[kernel->process]))
        return;
    frame_loop *loop = &context->loops[context->loop_count++];
    loop->frames = frames;
    uint64_t shortest_ns = tally_span(&kernel->tally);
    for (size_t i = 0; i < count; i++) {
        const trace_tally *tally = &members[i]->tally;
        if (!fills_frames(tally->count, frames) || is_mostly_set_up(tally, &kernel->tally, frames))
            continue;
        members[i]->loop = loop;
        shortest_ns = lesser(shortest_ns, tally_span(tally));
    }
    /* The first frame compiles and loads, and the call that comes last in it starts after that. */
    loop->steady_ns = plus(shortest_ns, shortest_ns / greater(1, frames - 1));
}

static void search_process(run_context *context, series *own, size_t count, series **members)
{
    qsort(own, count, sizeof *own, compare_counts);
    for (size_t next = count, tries = 0; next-- && tries < MOST_LOOPS;) {
        const series *kernel = &own[next];
        if (kernel->taken || kernel->kind.action != TRACE_KERNEL)
            continue;
        size_t member_count = 0;
        for (size_t i = 0; i < count; i++) {
            if (!own[i].taken && runs_with(&own[i].tally, &kernel->tally)) {
                own[i].taken = true;
                members[member_count++] = &own[i];
            }
        }
        form_loop(context, kernel, members, member_count);
        tries++;
    }
    qsort(own, count, sizeof *own, compare_calls);
}

static void join_loop(frame_loop *loop, const trace_site *site)
{
    if (site->kind.flags & TRACE_SUBMITS_ONE_KERNEL)
        loop->lone_submissions = plus(loop->lone_submissions, site->tally.count);
    if (site->kind.action == TRACE_KERNEL && !(site->kind.flags & TRACE_NEVER_MAPPED))
        loop->mapped_launches = plus(loop->mapped_launches, site->tally.count);
    if (site_copies(site))
        loop->copy_cost_ns = plus(loop->copy_cost_ns, copy_cost_ns(&site->tally));
    loop->returns_data |= is_inbound(&site->kind) && site->tally.bytes;
}

static void place_sites(const trace_run *run, run_context *context, const series *all, size_t count)
{
    for (size_t i = 0; i < run->site_count; i++) {
        const trace_site *site = &run->sites[i];
        series key = {.process = site->process, .call = context->sites[i].call};
        const series *found = bsearch(&key, all, count, sizeof *all, compare_calls);
        if (!found || !found->loop || !site_succeeded(site))
            continue;
        context->sites[i].loop = found->loop;
        join_loop(&context->loops[found->loop - context->loops], site);
    }
}

bool context_find_loops(const trace_run *run, run_context *context)
{
    series *all = calloc(run->site_count + 1, sizeof *all);
    series **members = calloc(run->site_count + 1, sizeof(series *));
    context->loops = calloc(run->site_count + 1, sizeof *context->loops);
    bool ready = all && members && context->loops;
    if (ready) {
        size_t count = gather_series(run, context, all);
        for (size_t start = 0, end = 0; start < count; start = end) {
            while (end < count && all[end].process == all[start].process)
                end++;
            search_process(context, all + start, end - start, members);
        }
        place_sites(run, context, all, count);
    }
    free(members);
    free(all);
    return ready;
}
