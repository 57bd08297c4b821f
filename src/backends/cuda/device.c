/* Describing, opening and adopting CUDA devices. */
#include <stdio.h>
#include <zcbuf/cuda.h>

#include "backends/cuda/backend.h"

/* The widest load that a kernel makes. */
enum {
    VECTOR_BYTES = 16
};

int zcb_cuda_attribute(CUdevice id, int attribute)
{
    int value = 0;
    CUresult code = zcb_cu.cuDeviceGetAttribute(&value, (CUdevice_attribute)attribute, id);
    return code == CUDA_SUCCESS ? value : 0;
}

static zcb_status device_at(size_t index, CUdevice *id)
{
    int count;
    ZCB_TRY(zcb_cuda_load());
    ZCB_TRY(ZCB_CU(cuDeviceGetCount, &count));
    if (!count)
        return ZCB_FAIL(ZCB_ERR_NO_DEVICE, "the CUDA driver has no device");
    return index < (size_t)count ? ZCB_CU(cuDeviceGet, id, (int)index) : ZCB_END;
}

static size_t index_of(CUdevice wanted)
{
    CUdevice id;
    for (size_t index = 0; device_at(index, &id) == ZCB_OK; index++) {
        if (id == wanted)
            return index;
    }
    return SIZE_MAX;
}

static zcb_status describe_id(CUdevice id, zcb_device_info *info)
{
    int integrated;
    ZCB_TRY(ZCB_CU(cuDeviceGetAttribute, &integrated, CU_DEVICE_ATTRIBUTE_INTEGRATED, id));
    info->kind = integrated ? ZCB_DEVICE_INTEGRATED : ZCB_DEVICE_DISCRETE;
    info->alignment = VECTOR_BYTES;
    snprintf(info->driver, sizeof info->driver, "CUDA %d.%d", zcb_cu.version / 1000,
             zcb_cu.version % 1000 / 10);
    return ZCB_CU(cuDeviceGetName, info->name, sizeof info->name - 1, id);
}

static zcb_status describe(size_t index, zcb_device_info *info)
{
    CUdevice id;
    ZCB_TRY(device_at(index, &id));
    return describe_id(id, info);
}

/* Takes the primary context if it is given none. */
static zcb_status set_up(zcb_device *device, CUcontext context, CUdevice id)
{
    zcb_cuda *cuda = zcb_cuda_of(device);
    cuda->id = id;
    cuda->context = context;
    zcb_name_device(&device->info, &zcb_cuda_backend, index_of(id));
    ZCB_TRY(describe_id(id, &device->info));
    if (!context) {
        ZCB_TRY(ZCB_CU(cuDevicePrimaryCtxRetain, &cuda->context, id));
        cuda->holds_primary_context = true;
    }
    device->gives_addresses = true;
    device->driver_sleeps = true;
    device->overlaps_copies = device->overlaps_bands = device->info.kind == ZCB_DEVICE_DISCRETE;
    zcb_cuda_offer_methods(device);
    ZCB_CUDA_DO_IN_CONTEXT(device, zcb_cuda_create_beacons(device));
    return ZCB_OK;
}

static zcb_status start(CUcontext context, CUdevice id, const zcb_options *options,
                        zcb_device **device)
{
    zcb_device *made;
    ZCB_TRY(zcb_device_create(&zcb_cuda_backend, options, &made));
    return zcb_device_start(made, set_up(made, context, id), device);
}

static zcb_status open_device(size_t index, const zcb_options *options, zcb_device **device)
{
    CUdevice id;
    ZCB_TRY(device_at(index, &id));
    return start(NULL, id, options, device);
}

zcb_status zcb_cuda_adopt(CUcontext context, const zcb_options *options, zcb_device **device)
{
    ZCB_REQUIRE(device);
    *device = NULL;
    ZCB_TRY(zcb_cuda_load());
    if (!context)
        ZCB_TRY(ZCB_CU(cuCtxGetCurrent, &context));
    if (!context)
        return open_device(0, options, device);
    zcb_cuda_scope scope;
    CUdevice id;
    ZCB_TRY(zcb_cuda_enter(context, &scope));
    ZCB_TRY(zcb_cuda_leave(&scope, ZCB_CU(cuCtxGetDevice, &id)));
    return start(context, id, options, device);
}

static void close_device(zcb_device *device)
{
    const zcb_cuda *cuda = zcb_cuda_of(device);
    if (cuda->beacons)
        ZCB_CUDA_DO_IN_CONTEXT(device, zcb_cuda_destroy_beacons(device));
    if (cuda->module)
        ZCB_CUDA_DO_IN_CONTEXT(device, zcb_cu.cuModuleUnload(cuda->module));
    if (cuda->holds_primary_context)
        zcb_cu.release_primary_context(cuda->id);
}

const zcb_backend zcb_cuda_backend = {
    .api = "cuda",
    .state_size = sizeof(zcb_cuda),
    .describe = describe,
    .open = open_device,
    .close = close_device,
    .function = zcb_cuda_function,
    .create_queue = zcb_cuda_create_queue,
    .destroy_queue = zcb_cuda_destroy_queue,
    .flush = zcb_cuda_flush,
    .finish = zcb_cuda_finish,
    .copy = zcb_cuda_copy,
    .probe = zcb_cuda_probe,
    .signal = zcb_cuda_signal,
    .follow = zcb_cuda_follow,
    .order = zcb_cuda_order,
    .wait = zcb_cuda_wait,
    .drop = zcb_cuda_drop,
};
