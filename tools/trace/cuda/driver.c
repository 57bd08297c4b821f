#include "tools/trace/cuda/driver.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <zcbuf/zcbuf.h>

#include "tools/trace/record/recorder.h"

#define DRIVER_FUNCTIONS(X)                                                                        \
    X(cuCtxGetDevice)                                                                              \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDeviceGetName)                                                                             \
    X(cuDriverGetVersion)                                                                          \
    X(cuPointerGetAttributes)                                                                      \
    X(cuStreamIsCapturing)

enum {
    MAX_DEVICES = 64
};

static struct {
#define DECLARE(name) __typeof__(name) *(name);
    DRIVER_FUNCTIONS(DECLARE)
#undef DECLARE
} driver;

static int version;
static atomic_uint numbers[MAX_DEVICES]; /* the recorder's plus one, or 0 */

int cuda_find_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return 0;
    bool complete = true;
#define LOOK_UP(name)                                                                              \
    driver.name = (__typeof__(name) *)dlsym(library, #name);                                       \
    complete = complete && driver.name;
    DRIVER_FUNCTIONS(LOOK_UP)
#undef LOOK_UP
    if (complete && driver.cuDriverGetVersion(&version) == CUDA_SUCCESS)
        return version;
    trace_gap("CUDA is not traced: its driver is too old or does not answer. Update the driver.");
    return 0;
}

static bool has(CUdevice device, CUdevice_attribute attribute)
{
    int value = 0;
    return driver.cuDeviceGetAttribute(&value, attribute, device) == CUDA_SUCCESS && value;
}

static uint16_t add_device(CUdevice id)
{
    bool integrated = has(id, CU_DEVICE_ATTRIBUTE_INTEGRATED);
    trace_device device = {.api = TRACE_CUDA,
                           .kind = integrated ? ZCB_DEVICE_INTEGRATED : ZCB_DEVICE_DISCRETE};
    driver.cuDeviceGetName(device.name, sizeof device.name - 1, id);
    snprintf(device.driver, sizeof device.driver, "CUDA %d.%d", version / 1000,
             version % 1000 / 10);
    if (!integrated && has(id, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS))
        trace_remark("CUDA kernels here can use plain malloc memory. Pages that move for that are "
                     "counted only once the program has prefetched or used managed memory.");
    return trace_add_device(&device);
}

uint16_t cuda_known_device(uint32_t ordinal)
{
    unsigned number = ordinal < MAX_DEVICES ? numbers[ordinal] : 0;
    return number ? (uint16_t)(number - 1) : TRACE_NO_DEVICE;
}

uint16_t cuda_current_device(void)
{
    CUdevice id;
    if (driver.cuCtxGetDevice(&id) != CUDA_SUCCESS || id < 0 || id >= MAX_DEVICES)
        return TRACE_NO_DEVICE;
    if (!numbers[id])
        numbers[id] = add_device(id) + 1U;
    return cuda_known_device((uint32_t)id);
}

bool cuda_current_device_is_integrated(void)
{
    CUdevice id;
    return driver.cuCtxGetDevice(&id) == CUDA_SUCCESS && has(id, CU_DEVICE_ATTRIBUTE_INTEGRATED);
}

bool cuda_is_capturing(CUstream stream)
{
    CUstreamCaptureStatus status;
    return stream && stream != CU_STREAM_LEGACY &&
           driver.cuStreamIsCapturing(stream, &status) == CUDA_SUCCESS &&
           status != CU_STREAM_CAPTURE_STATUS_NONE;
}

trace_memory cuda_memory_at(CUdeviceptr address)
{
    CUpointer_attribute questions[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                       CU_POINTER_ATTRIBUTE_IS_MANAGED};
    unsigned type = 0;
    unsigned managed = 0;
    void *answers[] = {&type, &managed};
    if (driver.cuPointerGetAttributes(2, questions, answers, address) != CUDA_SUCCESS || !type)
        return TRACE_PAGEABLE;
    if (managed)
        return TRACE_MANAGED;
    return type == CU_MEMORYTYPE_HOST ? TRACE_PINNED : TRACE_DEVICE_MEMORY;
}
