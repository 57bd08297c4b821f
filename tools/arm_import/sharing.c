/* The library's device is closed after each experiment. It holds the context, which has to go when
 * the program releases it. */
#include "tools/arm_import/sharing.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zcbuf/diagnose.h>
#include <zcbuf/fd.h>
#include <zcbuf/opencl.h>

#include "tools/arm_import/process.h"

#define METHOD "opencl.use_host_ptr"

typedef struct verdict {
    struct verdict *next;
    cl_device_id device;
    sharing_way way;
    size_t address_alignment, size_alignment;
    unsigned file_system;
    bool writable;
    sharing result;
} verdict;

/* The private copy of the library is linked with this for dlsym, so that its calls start behind our
 * hooks. It needs no vendor's function, and must not find ours. */
// NOLINTBEGIN(bugprone-reserved-identifier): the linker chose the names
void *__real_dlsym(void *handle, const char *name);
void *__wrap_dlsym(void *handle, const char *name);
void *__wrap_dlsym(void *handle, const char *name)
// NOLINTEND(bugprone-reserved-identifier)
{
    return strncmp(name, "cl", 2) == 0 ? intercept_next_named(name) : __real_dlsym(handle, name);
}

static size_t alignment_of(uintptr_t number)
{
    number |= (uintptr_t)getpagesize();
    return number & -number;
}

/* An override would set METHOD aside, and a wrap by the mirror would pass for a proof. */
static uint32_t flags_of(const import_request *request)
{
    return ZCB_NO_OVERRIDE | (request->writable ? 0 : ZCB_READ_ONLY);
}

/* Some drivers copy files' pages and read-only ones. Wrapping proves the kind that it is given. */
static zcb_status check_kind(zcb_device *device, const import_request *request)
{
    size_t page = (size_t)getpagesize();
    size_t head = (uintptr_t)request->memory % page;
    zcb_buffer *buffer;
    zcb_status status =
        zcb_wrap(device, (const char *)request->memory - head,
                 ZCB_DESC(.size = (head + request->size + page - 1) / page * page, .method = METHOD,
                          .policy = ZCB_MUST_SHARE, .flags = flags_of(request)),
                 &buffer);
    return status == ZCB_OK ? zcb_release(buffer) : status;
}

static zcb_status check_dma_buf(zcb_device *device, const import_request *request)
{
    zcb_buffer *buffer;
    zcb_status status = zcb_wrap_fd(device, ZCB_FD(request->fd),
                                    ZCB_DESC(.size = request->size, .method = METHOD,
                                             .policy = ZCB_MUST_SHARE, .flags = flags_of(request)),
                                    &buffer);
    return status == ZCB_OK ? zcb_release(buffer) : status;
}

/* With no dma-buf to experiment on, the driver's word will do: this import never copies. */
static zcb_status try_external_memory(zcb_device *device, sharing *result)
{
    zcb_method_info method = ZCB_INIT(zcb_method_info);
    zcb_status status = zcb_prove(device, "opencl.external_dma_buf", &method);
    result->proved =
        status == ZCB_OK && (method.verdict == ZCB_SHARED || method.verdict == ZCB_UNKNOWN);
    return status;
}

static zcb_status experiment(zcb_device *device, const import_request *request, verdict *known)
{
    sharing *result = &known->result;
    zcb_import_report report = ZCB_INIT(zcb_import_report);
    zcb_status status =
        zcb_prove_import(device, METHOD, known->address_alignment, known->size_alignment, &report);
    if (status != ZCB_OK)
        return status;
    if (report.verdict != ZCB_SHARED && report.min_alignment) {
        snprintf(result->obstacle, sizeof result->obstacle,
                 "this device shares only if the address is a multiple of %zu and the size of %zu",
                 report.min_alignment, report.size_multiple);
        return ZCB_OK;
    }
    if (report.verdict != ZCB_SHARED) {
        snprintf(result->obstacle, sizeof result->obstacle, "%s", report.reason);
        return ZCB_OK;
    }

    zcb_method_info method = ZCB_INIT(zcb_method_info);
    status = zcb_prove(device, METHOD, &method);
    if (status == ZCB_OK && method.needs_upkeep) {
        snprintf(result->obstacle, sizeof result->obstacle,
                 "this device cleans the CPU's caches only when a buffer is mapped or unmapped");
        return ZCB_OK;
    }
    if (status == ZCB_OK && known->way == BY_MAPPED_DMA_BUF)
        status = check_dma_buf(device, request);
    else if (status == ZCB_OK && (request->file_system || !request->writable))
        status = check_kind(device, request);
    result->proved = status == ZCB_OK;
    return status;
}

static zcb_status examine(zcb_device *device, const import_request *request, verdict *known)
{
    if (zcb_policy_override(device) == ZCB_MUST_COPY) {
        snprintf(known->result.obstacle, sizeof known->result.obstacle,
                 "ZCBUF_POLICY is must-copy");
        return ZCB_OK;
    }
    return known->way == BY_EXTERNAL_MEMORY ? try_external_memory(device, &known->result)
                                            : experiment(device, request, known);
}

/* False if the trouble may pass. */
static bool decide(const import_request *request, verdict *known)
{
    zcb_device *device;
    zcb_status status = zcb_opencl_adopt(request->context, known->device,
                                         ZCB_OPTIONS(.profile = ZCB_PROFILE_NONE), &device);
    if (status == ZCB_OK)
        status = examine(device, request, known);
    else if (status == ZCB_ERR_INVALID && copies_are_allowed())
        say("%s", zcb_error()); /* a bad setting, which the mirror would hide */
    if (status != ZCB_OK)
        snprintf(known->result.obstacle, sizeof known->result.obstacle, "%s", zcb_error());
    zcb_close(device);
    return status == ZCB_OK || status == ZCB_ERR_NO_METHOD;
}

static bool is_alike(const verdict *a, const verdict *b)
{
    return a->device == b->device && a->way == b->way &&
           a->address_alignment == b->address_alignment && a->size_alignment == b->size_alignment &&
           a->file_system == b->file_system && a->writable == b->writable;
}

sharing sharing_of(const import_request *request, cl_device_id device, sharing_way way)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static verdict *verdicts;
    verdict wanted = {.device = device, .way = way};
    if (way != BY_EXTERNAL_MEMORY) {
        wanted.address_alignment = alignment_of((uintptr_t)request->memory);
        wanted.size_alignment = alignment_of(request->size);
        wanted.file_system = request->file_system;
        wanted.writable = request->writable;
    }
    pthread_mutex_lock(&lock);
    verdict *known = verdicts;
    while (known && !is_alike(known, &wanted))
        known = known->next;
    if (known) {
        wanted.result = known->result;
    } else if (decide(request, &wanted)) {
        wanted.next = verdicts;
        known = malloc(sizeof *known);
        if (known) {
            *known = wanted;
            verdicts = known;
        }
    }
    pthread_mutex_unlock(&lock);
    return wanted.result;
}
