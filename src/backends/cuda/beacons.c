/* Words of host memory that a stream sets when it gets there. A spinning CPU sees one over a
 * microsecond before the driver reports an event. */
#include <string.h>

#include "backends/cuda/backend.h"
#include "core/fence.h"

enum {
    BEACONS = 1024
};

/* Without concurrent access, managed memory is the CPU's only once the driver has seen the end. */
static bool beacons_help(const zcb_device *device)
{
    return zcb_cu.write_value && device->wait == ZCB_WAIT_FAST &&
           device->info.kind == ZCB_DEVICE_DISCRETE &&
           zcb_cuda_attribute(zcb_cuda_of(device)->id,
                              CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
}

void zcb_cuda_create_beacons(zcb_device *device)
{
    zcb_cuda *cuda = zcb_cuda_of(device);
    size_t size = BEACONS * sizeof *cuda->beacons;
    void *words;
    if (!beacons_help(device) ||
        zcb_cu.cuMemHostAlloc(&words, size, CU_MEMHOSTALLOC_DEVICEMAP) != CUDA_SUCCESS)
        return;
    cuda->beacons = memset(words, 0, size);
    if (zcb_cu.cuMemHostGetDevicePointer_v2(&cuda->beacons_address, words, 0) != CUDA_SUCCESS)
        zcb_cuda_destroy_beacons(device);
}

void zcb_cuda_destroy_beacons(zcb_device *device)
{
    zcb_cuda *cuda = zcb_cuda_of(device);
    zcb_cu.cuMemFreeHost((void *)cuda->beacons);
    cuda->beacons = NULL;
}

void zcb_cuda_queue_beacon(zcb_fence *fence, CUstream stream)
{
    zcb_cuda *cuda = zcb_cuda_of(fence->device);
    if (!cuda->beacons)
        return;
    uint32_t value = atomic_fetch_add(&cuda->last_beacon_value, 1) + 1;
    size_t index = value % BEACONS;
    /* By default the store follows a barrier, so the stream's earlier writes show before it. */
    if (zcb_cu.write_value(stream, cuda->beacons_address + index * sizeof value, value, 0) ==
        CUDA_SUCCESS) {
        fence->beacon = &cuda->beacons[index];
        fence->beacon_value = value;
    }
}
