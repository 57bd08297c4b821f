#include "tools/trace/cuda/forms.h"

#include <cupti.h>
#include <string.h>

#include "tools/trace/cuda/driver.h"

struct cuda_form {
    const char *name; /* without _ptds or _ptsz; a * at the end stands for anything */
    void (*read)(const void *arguments, cuda_facts *facts);
    bool copies;
    size_t stream_offset; /* among the arguments, or 0 */
};

/* One end of a copy, and what the call says that it is. */
typedef struct side {
    CUmemorytype type;
    CUdeviceptr address;
} side;

#define HOST(pointer) ((side){CU_MEMORYTYPE_HOST, (uintptr_t)(pointer)})
#define DEVICE(pointer) ((side){CU_MEMORYTYPE_DEVICE, (pointer)})
#define UNIFIED(pointer) ((side){CU_MEMORYTYPE_UNIFIED, (pointer)})
#define ARRAY ((side){CU_MEMORYTYPE_ARRAY, 0})

static void add(cuda_facts *facts, cuda_work work)
{
    for (size_t i = 0; i < facts->work_count; i++) {
        if (facts->works[i].action == work.action && facts->works[i].memory == work.memory) {
            facts->works[i].bytes += work.bytes;
            return;
        }
    }
    facts->works[facts->work_count++] = work;
}

/* The driver goes by the address, whatever the call's name says. Managed memory has no side of its
 * own, so it is the host's only where the call says so. */
static bool is_on_host(side end, trace_memory *memory)
{
    *memory = end.type == CU_MEMORYTYPE_ARRAY ? TRACE_DEVICE_MEMORY : cuda_memory_at(end.address);
    if (*memory == TRACE_PAGEABLE && end.type == CU_MEMORYTYPE_DEVICE)
        *memory = TRACE_DEVICE_MEMORY;
    return *memory == TRACE_MANAGED ? end.type == CU_MEMORYTYPE_HOST
                                    : *memory != TRACE_DEVICE_MEMORY;
}

static void add_copy(cuda_facts *facts, side to, side from, uint64_t bytes)
{
    trace_memory target;
    trace_memory source;
    bool to_host = is_on_host(to, &target);
    bool from_host = is_on_host(from, &source);
    cuda_work copy = {TRACE_COPY_ON_DEVICE, TRACE_DEVICE_MEMORY, bytes, false};
    if (to_host && from_host)
        copy = (cuda_work){TRACE_COPY_ON_HOST, target == TRACE_PAGEABLE ? target : source, bytes,
                           true};
    else if (from_host)
        copy = (cuda_work){TRACE_COPY_TO_DEVICE, source, bytes, !facts->is_queued};
    else if (to_host)
        copy = (cuda_work){TRACE_COPY_TO_HOST, target, bytes, !facts->is_queued};
    copy.blocks |= copy.memory == TRACE_PAGEABLE;
    facts->causes_paging |= target == TRACE_MANAGED || source == TRACE_MANAGED;
    add(facts, copy);
}

/* An asynchronous call's arguments begin with those of the blocking one, so one reader serves. */
#define LINEAR_READER(reader, function, to, from)                                                  \
    static void reader(const void *arguments, cuda_facts *facts)                                   \
    {                                                                                              \
        const function##_params *call = arguments;                                                 \
        add_copy(facts, to, from, call->ByteCount);                                                \
    }

LINEAR_READER(read_any, cuMemcpy, UNIFIED(call->dst), UNIFIED(call->src))
LINEAR_READER(read_peer, cuMemcpyPeer, DEVICE(call->dstDevice), DEVICE(call->srcDevice))
LINEAR_READER(read_h_to_d, cuMemcpyHtoD_v2, DEVICE(call->dstDevice), HOST(call->srcHost))
LINEAR_READER(read_d_to_h, cuMemcpyDtoH_v2, HOST(call->dstHost), DEVICE(call->srcDevice))
LINEAR_READER(read_d_to_d, cuMemcpyDtoD_v2, DEVICE(call->dstDevice), DEVICE(call->srcDevice))
LINEAR_READER(read_h_to_a, cuMemcpyHtoA_v2, ARRAY, HOST(call->srcHost))
LINEAR_READER(read_a_to_h, cuMemcpyAtoH_v2, HOST(call->dstHost), ARRAY)
LINEAR_READER(read_d_to_a, cuMemcpyDtoA_v2, ARRAY, DEVICE(call->srcDevice))
LINEAR_READER(read_a_to_d, cuMemcpyAtoD_v2, DEVICE(call->dstDevice), ARRAY)
LINEAR_READER(read_a_to_a, cuMemcpyAtoA_v2, ARRAY, ARRAY)

static side typed(CUmemorytype type, const void *host, CUdeviceptr device)
{
    return type == CU_MEMORYTYPE_HOST ? HOST(host) : (side){type, device};
}

#define BLOCK_READER(reader, function, depth)                                                      \
    static void reader(const void *arguments, cuda_facts *facts)                                   \
    {                                                                                              \
        const function##_params *call = arguments;                                                 \
        if (call->pCopy)                                                                           \
            add_copy(                                                                              \
                facts,                                                                             \
                typed(call->pCopy->dstMemoryType, call->pCopy->dstHost, call->pCopy->dstDevice),   \
                typed(call->pCopy->srcMemoryType, call->pCopy->srcHost, call->pCopy->srcDevice),   \
                call->pCopy->WidthInBytes * call->pCopy->Height * (depth));                        \
    }

BLOCK_READER(read_2d, cuMemcpy2D_v2, 1)
BLOCK_READER(read_3d, cuMemcpy3D_v2, call->pCopy->Depth)
BLOCK_READER(read_3d_peer, cuMemcpy3DPeer, call->pCopy->Depth)

#if CUDA_VERSION >= 12080
static void read_batch(const void *arguments, cuda_facts *facts)
{
    const cuMemcpyBatchAsync_params *call = arguments;
    for (size_t i = 0; call->dsts && call->srcs && call->sizes && i < call->count; i++)
        add_copy(facts, UNIFIED(call->dsts[i]), UNIFIED(call->srcs[i]), call->sizes[i]);
}

static void read_3d_batch(const void *arguments, cuda_facts *facts)
{
    const cuMemcpy3DBatchAsync_params *call = arguments;
    for (size_t i = 0; call->opList && i < call->numOps; i++) {
        const CUDA_MEMCPY3D_BATCH_OP *copy = &call->opList[i];
        if (copy->dst.type != CU_MEMCPY_OPERAND_TYPE_POINTER ||
            copy->src.type != CU_MEMCPY_OPERAND_TYPE_POINTER) {
            /* The extent is in elements, whose size the call does not give. */
            facts->work_count = 0;
            facts->hides_copies = true;
            return;
        }
        add_copy(facts, UNIFIED(copy->dst.op.ptr.ptr), UNIFIED(copy->src.op.ptr.ptr),
                 copy->extent.width * copy->extent.height * copy->extent.depth);
    }
}
#endif

static void read_unknown_copy(const void *arguments, cuda_facts *facts)
{
    (void)arguments;
    facts->hides_copies = true;
}

#define ALLOCATION_READER(reader, function, memory, bytes)                                         \
    static void reader(const void *arguments, cuda_facts *facts)                                   \
    {                                                                                              \
        const function##_params *call = arguments;                                                 \
        add(facts, (cuda_work){TRACE_ALLOCATE, memory, bytes, false});                             \
    }

static uint64_t element_bytes(CUarray_format format)
{
    switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT:
        return 4;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF:
        return 2;
    default:
        return 1;
    }
}

/* A dimension that an array lacks is 0. */
#define EXTENT(size) ((size) ? (size) : 1)
#define ARRAY_BYTES(array, depth)                                                                  \
    ((array) ? element_bytes((array)->Format) * (array)->NumChannels * (array)->Width *            \
                   EXTENT((array)->Height) * (depth)                                               \
             : 0)

ALLOCATION_READER(read_alloc, cuMemAlloc_v2, TRACE_DEVICE_MEMORY, call->bytesize)
ALLOCATION_READER(read_pitched, cuMemAllocPitch_v2, TRACE_DEVICE_MEMORY,
                  call->Height * call->WidthInBytes)
ALLOCATION_READER(read_physical, cuMemCreate, TRACE_DEVICE_MEMORY, call->size)
ALLOCATION_READER(read_pinned, cuMemAllocHost_v2, TRACE_PINNED, call->bytesize)
ALLOCATION_READER(read_array, cuArrayCreate_v2, TRACE_DEVICE_MEMORY,
                  ARRAY_BYTES(call->pAllocateArray, 1))
ALLOCATION_READER(read_3d_array, cuArray3DCreate_v2, TRACE_DEVICE_MEMORY,
                  ARRAY_BYTES(call->pAllocateArray, EXTENT(call->pAllocateArray->Depth)))

static void read_paging(const void *arguments, cuda_facts *facts)
{
    (void)arguments;
    facts->causes_paging = true;
}

static void read_managed(const void *arguments, cuda_facts *facts)
{
    const cuMemAllocManaged_params *call = arguments;
    add(facts, (cuda_work){TRACE_ALLOCATE, TRACE_MANAGED, call->bytesize, false});
    facts->allocation = call->dptr;
    facts->causes_paging = true;
}

static void read_register(const void *arguments, cuda_facts *facts)
{
    const cuMemHostRegister_v2_params *call = arguments;
    add(facts, (cuda_work){TRACE_IMPORT, TRACE_PINNED, call->bytesize, false});
    facts->own_memory = call->p;
}

static void read_kernel(const void *arguments, cuda_facts *facts)
{
    (void)arguments;
    add(facts, (cuda_work){.action = TRACE_KERNEL});
}

#if CUDA_VERSION >= 11080
static void read_configured_kernel(const void *arguments, cuda_facts *facts)
{
    const cuLaunchKernelEx_params *call = arguments;
    facts->is_queued = call->config != NULL;
    facts->stream = call->config ? call->config->hStream : NULL;
    read_kernel(arguments, facts);
}
#endif

static void read_graph(const void *arguments, cuda_facts *facts)
{
    read_kernel(arguments, facts);
    facts->hides_copies = true;
}

static void read_wait(const void *arguments, cuda_facts *facts)
{
    (void)arguments;
    add(facts, (cuda_work){.action = TRACE_WAIT, .blocks = true});
}

#define COPY(function, reader)                                                                     \
    {                                                                                              \
#function, reader, true, 0                                                                 \
    }
#define QUEUED_COPY(function, reader)                                                              \
    {                                                                                              \
#function, reader, true, offsetof(function##_params, hStream)                              \
    }
#define KERNEL(function)                                                                           \
    {                                                                                              \
#function, read_kernel, false, offsetof(function##_params, hStream)                        \
    }
#define OTHER(name, reader)                                                                        \
    {                                                                                              \
        name, reader, false, 0                                                                     \
    }

/* A name with another version is another function, whose arguments may differ. Stream-ordered
 * allocations come from a pool, and are left out for being cheap. */
static const cuda_form forms[] = {
    COPY(cuMemcpy, read_any),
    COPY(cuMemcpyPeer, read_peer),
    COPY(cuMemcpyHtoD_v2, read_h_to_d),
    COPY(cuMemcpyDtoH_v2, read_d_to_h),
    COPY(cuMemcpyDtoD_v2, read_d_to_d),
    COPY(cuMemcpyHtoA_v2, read_h_to_a),
    COPY(cuMemcpyAtoH_v2, read_a_to_h),
    COPY(cuMemcpyDtoA_v2, read_d_to_a),
    COPY(cuMemcpyAtoD_v2, read_a_to_d),
    COPY(cuMemcpyAtoA_v2, read_a_to_a),
    COPY(cuMemcpy2D_v2, read_2d),
    COPY(cuMemcpy2DUnaligned_v2, read_2d),
    COPY(cuMemcpy3D_v2, read_3d),
    COPY(cuMemcpy3DPeer, read_3d_peer),
    QUEUED_COPY(cuMemcpyAsync, read_any),
    QUEUED_COPY(cuMemcpyPeerAsync, read_peer),
    QUEUED_COPY(cuMemcpyHtoDAsync_v2, read_h_to_d),
    QUEUED_COPY(cuMemcpyDtoHAsync_v2, read_d_to_h),
    QUEUED_COPY(cuMemcpyDtoDAsync_v2, read_d_to_d),
    QUEUED_COPY(cuMemcpyHtoAAsync_v2, read_h_to_a),
    QUEUED_COPY(cuMemcpyAtoHAsync_v2, read_a_to_h),
    QUEUED_COPY(cuMemcpy2DAsync_v2, read_2d),
    QUEUED_COPY(cuMemcpy3DAsync_v2, read_3d),
    QUEUED_COPY(cuMemcpy3DPeerAsync, read_3d_peer),
#if CUDA_VERSION >= 12080
    QUEUED_COPY(cuMemcpyBatchAsync, read_batch),
    QUEUED_COPY(cuMemcpy3DBatchAsync, read_3d_batch),
#endif
#if CUDA_VERSION >= 13000
    QUEUED_COPY(cuMemcpyBatchAsync_v2, read_batch),
    QUEUED_COPY(cuMemcpy3DBatchAsync_v2, read_3d_batch),
#endif
    {"cuMemcpy*", read_unknown_copy, true, 0},
    QUEUED_COPY(cuGraphLaunch, read_graph),

    KERNEL(cuLaunchKernel),
    KERNEL(cuLaunchCooperativeKernel),
#if CUDA_VERSION >= 11080
    OTHER("cuLaunchKernelEx", read_configured_kernel),
#endif
    OTHER("cuCtxSynchronize*", read_wait),
    OTHER("cuStreamSynchronize*", read_wait),
    OTHER("cuEventSynchronize*", read_wait),

    OTHER("cuMemAlloc_v2", read_alloc),
    OTHER("cuMemAllocPitch_v2", read_pitched),
    OTHER("cuMemCreate", read_physical),
    OTHER("cuMemAllocHost_v2", read_pinned),
    OTHER("cuMemHostAlloc", read_pinned),
    OTHER("cuArrayCreate_v2", read_array),
    OTHER("cuArray3DCreate_v2", read_3d_array),
    OTHER("cuMemAllocManaged", read_managed),
    OTHER("cuMemHostRegister", read_register),
    OTHER("cuMemHostRegister_v2", read_register),

    OTHER("cuLibraryGetManaged", read_paging), /* for a __managed__ variable */
    OTHER("cuMemPrefetch*", read_paging),
};

const cuda_form *cuda_form_named(const char *name)
{
    for (size_t i = 0; i < sizeof forms / sizeof forms[0]; i++) {
        size_t length = strcspn(forms[i].name, "*");
        if (strncmp(name, forms[i].name, length) != 0)
            continue;
        const char *rest = name + length;
        if (forms[i].name[length] || !*rest || !strcmp(rest, "_ptds") || !strcmp(rest, "_ptsz"))
            return &forms[i];
    }
    return NULL;
}

bool cuda_form_copies(const cuda_form *form)
{
    return form->copies;
}

bool cuda_form_registers(const cuda_form *form)
{
    return form->read == read_register;
}

void cuda_read_call(const cuda_form *form, const void *arguments, cuda_facts *facts)
{
    *facts = (cuda_facts){.is_queued = form->stream_offset > 0};
    if (facts->is_queued)
        facts->stream = *(const CUstream *)((const char *)arguments + form->stream_offset);
    form->read(arguments, facts);
}
