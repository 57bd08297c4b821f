/* Memory that is seen once, on its way to the GPU or back. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zcbuf/bulk.h>

#include "bench/failure.h"
#include "bench/figures.h"
#include "bench/meters.h"
#include "bench/race.h"
#include "bench/workloads.h"

#define MIB ((size_t)1 << 20)

/* From this size on, copies go round memory that no CPU cache holds. */
#define COLD_FROM_BYTES (4 * MIB)
#define COLD_POOL_BYTES (384 * MIB)

#define SPEEDUP_LIMIT 3
#define SPEEDUP_FROM_BYTES (24 * MIB)
#define SPEEDUP_THREADS 8

#define WAY_DRIVER_COPY "pageable-copy"

/* All ways share the memory. Each copy takes the next window of the pool, and a download the next
 * scene. The windows are odd in number, so no copy finds its bytes already there. */
typedef struct copies {
    trial contest; /* first, so that a way can find the rest */
    bool upload;
    size_t size;
    zcb_bulk *bulk;
    port scenes[SCENES]; /* device memory, each with pinned memory of its size */
    host_pages pool;
    size_t windows;
    size_t count;
} copies;

void describe_copy(const bench_rig *rig, unsigned bytes, job *work)
{
    *work = (job){.input.size = rig->options->quick ? bytes / 1024 + 4099 : bytes};
}

static bool finish(const copies *self)
{
    const bench_rig *rig = self->contest.rig;
    return runner_ok(runner_finish(rig->gpu, rig->queues[0]));
}

static bool copy_by_driver(const copies *self, port *buffer, bool upload)
{
    const bench_rig *rig = self->contest.rig;
    byte_range all = {0, self->size};
    if (upload)
        return buffer->route->send(buffer, rig->queues[0], all) && finish(self);
    return buffer->route->receive(buffer, rig->queues[0], all) &&
           (rig->driver->receive_waits || finish(self));
}

static bool copy_by_zcbuf(const copies *self, const port *buffer)
{
    void *queue = self->contest.rig->queues[0];
    void *data = buffer->data;
    if (self->upload)
        return zcbuf_ok(
                   buffer->handle
                       ? zcb_opencl_upload(self->bulk, queue, buffer->handle, 0, data, self->size)
                       : zcb_cuda_upload(self->bulk, queue, buffer->address, data, self->size)) &&
               finish(self);
    return zcbuf_ok(
        buffer->handle ? zcb_opencl_download(self->bulk, queue, data, buffer->handle, 0, self->size)
                       : zcb_cuda_download(self->bulk, queue, data, buffer->address, self->size));
}

static bool check(const copies *self, way *entrant, port *scene, const void *window)
{
    if (self->upload && !copy_by_driver(self, scene, false))
        return false;
    if (memcmp(scene->data, window, self->size) == 0)
        return true;
    entrant->row->outcome = BENCH_WRONG;
    return fail("after copy %zu, the CPU's bytes and the GPU's differ", self->count);
}

static bool measure_copy(way *entrant, sample *taken)
{
    copies *self = (copies *)entrant->trial;
    bench_role role = entrant->row->role;
    port *scene = &self->scenes[self->upload ? 0 : self->count % SCENES];
    port buffer = *scene;
    if (role != BENCH_FLOOR) {
        buffer.data = (char *)self->pool.data + self->count++ % self->windows * self->size;
        buffer.staging = NULL;
    }

    double cpu_start = cpu_us();
    double start = wall_us();
    if (!(role == BENCH_ZCBUF ? copy_by_zcbuf(self, &buffer)
                              : copy_by_driver(self, &buffer, self->upload)))
        return false;
    taken->span_us = taken->cycle_us = wall_us() - start;
    taken->cpu_us = cpu_us() - cpu_start;
    return role == BENCH_FLOOR || check(self, entrant, scene, buffer.data);
}

static void close_way(way *entrant)
{
    free(entrant);
}

static bool enter(copies *self, bench_role role, const char *name)
{
    static const way_steps steps = {.close = close_way};
    bench_result *result = self->contest.result;
    way *entrant = calloc(1, sizeof *entrant);
    if (!entrant)
        return fail("out of memory");
    entrant->steps = &steps;
    entrant->trial = &self->contest;
    entrant->row = &result->rows[result->row_count];
    entrant->row->role = role;
    snprintf(entrant->row->way, sizeof entrant->row->way, "%s", name);
    self->contest.ways[result->row_count++] = entrant;
    return true;
}

static bool get_memory(copies *self)
{
    bench_rig *rig = self->contest.rig;
    self->windows = self->size >= COLD_FROM_BYTES ? COLD_POOL_BYTES / self->size | 1 : 3;
    if (!host_pages_get(&self->pool, self->windows * self->size, PAGES_POPULATED))
        return false;
    if (self->upload)
        random_fill(self->pool.data, self->windows * self->size, 0);
    for (size_t i = 0; i < (self->upload ? 1 : SCENES); i++) {
        port *scene = &self->scenes[i];
        *scene = (port){
            .rig = rig, .route = rig->driver->pinned, .queue = rig->queues[0], .size = self->size};
        if (!scene->route->create(scene))
            return false;
        random_fill(scene->data, self->size, i + 1);
        if (!copy_by_driver(self, scene, true))
            return false;
    }
    return true;
}

static bool get_bulk(copies *self, zcb_bulk_info *info)
{
    const bench_rig *rig = self->contest.rig;
    /* A quick run's copies are tiny, and should still go round the staging. */
    const zcb_bulk_options *tiny = ZCB_BULK_OPTIONS(.staging_bytes = 65536, .min_staged_bytes = 1);
    return zcbuf_ok(zcb_bulk_create(rig->device, rig->options->quick ? tiny : NULL, &self->bulk)) &&
           zcbuf_ok(zcb_bulk_get_info(self->bulk, info));
}

static void add_copy_figures(const copies *self, size_t threads)
{
    const zcb_device_info *device = &self->contest.rig->info;
    bench_result *result = self->contest.result;
    const bench_row *own = bench_fastest(result, BENCH_ZCBUF);
    const bench_row *rival = bench_fastest(result, BENCH_HAND);
    const bench_row *dma = bench_fastest(result, BENCH_FLOOR);
    if (own && rival) {
        bool must_win = self->upload && self->size >= SPEEDUP_FROM_BYTES &&
                        threads >= SPEEDUP_THREADS && strcmp(device->api, "cuda") == 0;
        /* The least ratio at which the medians' intervals still meet, to the digits shown. */
        double tie =
            (1 - rival->error_us / rival->median_us) / (1 + own->error_us / own->median_us);
        tie = round(tie * 1000) / 1000;
        add_figure(result,
                   (bench_figure){"speedup_over_pageable",
                                  .value = rival->median_us / own->median_us, .unit = "x",
                                  .bound = BENCH_AT_LEAST, .limit = must_win ? SPEEDUP_LIMIT : tie},
                   "speed over " WAY_DRIVER_COPY);
    }
    if (own && dma)
        add_figure(result,
                   (bench_figure){"time_over_floor", .value = own->median_us / dma->median_us,
                                  .unit = "x"},
                   "time over the floor");
}

static void set_title(const copies *self, const zcb_bulk_info *info)
{
    char means[64] = "which zcbuf leaves to the driver";
    if (info->staging_bytes && self->size >= info->min_staged_bytes)
        snprintf(means, sizeof means, "on %zu threads", info->threads);
    bench_result *result = self->contest.result;
    snprintf(result->title, sizeof result->title, "%zu bytes %s pageable memory, %s", self->size,
             self->upload ? "from" : "to", means);
}

static bool run_copies(bench_rig *rig, const job *work, bench_result *result, bool upload)
{
    copies self = {
        .contest = {.rig = rig, .work = work, .result = result, .measure = measure_copy},
        .upload = upload,
        .size = work->input.size,
    };
    zcb_bulk_info info = ZCB_INIT(zcb_bulk_info);
    rig_progress(rig, "preparing", 0);
    bool ready = get_bulk(&self, &info) && get_memory(&self) &&
                 enter(&self, BENCH_ZCBUF, "zcbuf") && enter(&self, BENCH_HAND, WAY_DRIVER_COPY) &&
                 enter(&self, BENCH_FLOOR, "pinned-dma");
    set_title(&self, &info);
    if (ready)
        race(&self.contest);
    trial_close(&self.contest);
    if (ready)
        add_copy_figures(&self, info.threads);

    zcb_bulk_destroy(self.bulk);
    for (size_t i = 0; i < SCENES && self.scenes[i].route; i++)
        self.scenes[i].route->destroy(&self.scenes[i]);
    host_pages_free(&self.pool);
    return ready;
}

bool run_upload(bench_rig *rig, const job *work, bench_result *result)
{
    return run_copies(rig, work, result, true);
}

bool run_download(bench_rig *rig, const job *work, bench_result *result)
{
    return run_copies(rig, work, result, false);
}
