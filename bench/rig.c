#include "bench/rig.h"

#include <stdlib.h>
#include <string.h>

#include "bench/driver.h"
#include "bench/failure.h"

extern const kernel_source bench_kernels;

static const driver *const drivers[] = {
#ifdef ZCB_HAVE_CUDA
    &cuda_driver,
#endif
#ifdef ZCB_HAVE_OPENCL
    &opencl_driver,
#endif
#ifdef ZCB_HAVE_VULKAN
    &vulkan_driver,
#endif
    NULL,
};

static const driver *driver_for(const char *api)
{
    const driver *const *each = drivers;
    while (*each && strcmp((*each)->api, api) != 0)
        each++;
    return *each;
}

bool bench_knows_api(const char *api)
{
    return driver_for(api) != NULL;
}

static bool open_driver(bench_rig *rig)
{
    const driver *found = driver_for(rig->info.api);
    if (!found)
        return fail("there are no benchmarks for %s devices; try the same GPU through another API",
                    rig->info.api);
    rig->driver_state = calloc(1, found->state_size);
    if (!rig->driver_state)
        return fail("out of memory");
    if (!found->open(rig))
        return false;
    rig->driver = found;
    return true;
}

static bool open_queues(bench_rig *rig)
{
    rig->gpu = runner_open(rig->device, &bench_kernels);
    if (!runner_ok(rig->gpu != NULL))
        return false;
    while (rig->queue_count < rig->driver->queues) {
        void *queue = runner_queue_create(rig->gpu);
        if (!runner_ok(queue != NULL))
            return false;
        rig->queues[rig->queue_count++] = queue;
    }
    return !rig->driver->warm_up || rig->driver->warm_up(rig);
}

bench_rig *bench_open(zcb_device *device, const bench_options *options)
{
    bench_rig *rig = malloc(sizeof *rig);
    if (!rig) {
        fail("out of memory");
        return NULL;
    }
    *rig = (bench_rig){.options = options, .device = device, .info = ZCB_INIT(zcb_device_info)};
    if (zcbuf_ok(zcb_device_get_info(device, &rig->info)) && open_driver(rig) && open_queues(rig))
        return rig;
    bench_close(rig);
    return NULL;
}

void bench_close(bench_rig *rig)
{
    if (!rig)
        return;
    for (size_t i = 0; i < rig->queue_count; i++)
        runner_queue_destroy(rig->gpu, rig->queues[i]);
    if (rig->gpu)
        runner_close(rig->gpu);
    if (rig->driver && rig->driver->close)
        rig->driver->close(rig);
    free(rig->driver_state);
    free(rig);
}

void rig_progress(const bench_rig *rig, const char *stage, double done)
{
    if (rig->options->progress)
        rig->options->progress(rig->options->context, stage, done < 1 ? done : 1);
}

bool rig_finish(bench_rig *rig)
{
    bool finished = true;
    for (size_t i = 0; i < rig->queue_count; i++)
        finished = runner_ok(runner_finish(rig->gpu, rig->queues[i])) && finished;
    return finished;
}

bool rig_empty_pool(bench_rig *rig)
{
    return zcbuf_ok(zcb_collect(rig->device, ZCB_FOREVER)) && zcbuf_ok(zcb_trim(rig->device, 0));
}
