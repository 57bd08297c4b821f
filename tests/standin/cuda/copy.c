/* Copies and fills. Addresses are checked when the work is queued, and looked up when it runs. */
#include "call.h"
#include "model.h"
#include "region.h"
#include "stream.h"
#include "tool.h"

#include <limits.h>
#include <string.h>

/* The driver stages a pageable upload up to this size without waiting for the stream. */
#define STAGED_AT_ONCE ((size_t)64 << 10)

typedef struct side {
    CUmemorytype type;
    CUdeviceptr address;
    size_t pitch;
} side;

typedef struct transfer {
    side to;
    side from;
    size_t width;
    size_t rows;
} transfer;

typedef enum source {
    FROM_MEMORY,
    FROM_STAGE, /* the rows, packed */
    FROM_WORD,  /* four bytes, repeated */
} source;

typedef struct copy_work {
    work header;
    transfer shape;
    source source;
    unsigned char stage[];
} copy_work;

typedef enum timing {
    BLOCKING,
    ASYNCHRONOUS,
} timing;

/* Finds the region behind a side; NULL is pageable memory. */
static CUresult locate(const transfer *shape, const side *end, region **found)
{
    size_t span;
    REQUIRE(end->address && !__builtin_mul_overflow(shape->rows - 1, end->pitch, &span) &&
                !__builtin_add_overflow(span, shape->width, &span),
            CUDA_ERROR_INVALID_VALUE);
    region *on_device = region_at_device(end->address);
    region *on_host = region_over_host(end->address, span);
    if (end->type == CU_MEMORYTYPE_DEVICE)
        REQUIRE(on_device || (model->host_page_tables && page_is_mapped(end->address)),
                CUDA_ERROR_INVALID_VALUE);
    if (end->type == CU_MEMORYTYPE_HOST)
        REQUIRE(!on_device || on_device == on_host, CUDA_ERROR_INVALID_VALUE);

    *found = on_device ? on_device : on_host;
    if (!*found)
        return CUDA_SUCCESS;
    size_t offset = region_offset(*found, end->address);
    REQUIRE(offset < (*found)->size && span <= (*found)->size - offset, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(end != &shape->to || !region_is_read_only(*found), CUDA_ERROR_INVALID_VALUE);
    return CUDA_SUCCESS;
}

static CUresult bytes_of(const transfer *shape, const side *end, unsigned char **bytes)
{
    region *found;
    REQUIRE(locate(shape, end, &found) == CUDA_SUCCESS, CUDA_ERROR_ILLEGAL_ADDRESS);
    *bytes = found ? region_bytes(found, end->address) : (unsigned char *)(uintptr_t)end->address;
    return CUDA_SUCCESS;
}

static void copy_rows(const transfer *shape, unsigned char *to, size_t to_pitch,
                      const unsigned char *from, size_t from_pitch)
{
    for (size_t row = 0; row < shape->rows; row++)
        memmove(to + row * to_pitch, from + row * from_pitch, shape->width);
}

static standin_cuda_kind kind_of(const transfer *shape, const side *end)
{
    region *found = NULL;
    locate(shape, end, &found);
    return found ? found->header.kind : STANDIN_CUDA_KINDS;
}

static void report_copy(const copy_work *task, uint64_t begin_ns)
{
    const transfer *shape = &task->shape;
    tool_report(&(standin_cuda_move){
        .call_id = task->header.call_id,
        .from_graph = task->header.from_graph,
        .to = kind_of(shape, &shape->to),
        .from = task->source == FROM_STAGE ? STANDIN_CUDA_KINDS : kind_of(shape, &shape->from),
        .bytes = shape->width * shape->rows,
        .begin_ns = begin_ns,
    });
}

/* A GPU stores a word at once and after its earlier writes, so the CPU may watch for one. */
static void store_words(unsigned char *to, const unsigned char *bytes, size_t size)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    if (size == sizeof word && (uintptr_t)to % sizeof word == 0) {
        __atomic_store_n((uint32_t *)(void *)to, word, __ATOMIC_RELEASE);
        return;
    }
    for (size_t i = 0; i < size; i++)
        to[i] = bytes[i % sizeof word];
}

static CUresult run_copy(void *self, stream *on)
{
    (void)on;
    uint64_t begin_ns = standin_cuda_now();
    const copy_work *task = self;
    const transfer *shape = &task->shape;
    unsigned char *to;
    unsigned char *from;
    TRY(bytes_of(shape, &shape->to, &to));
    switch (task->source) {
    case FROM_MEMORY:
        TRY(bytes_of(shape, &shape->from, &from));
        copy_rows(shape, to, shape->to.pitch, from, shape->from.pitch);
        break;
    case FROM_STAGE:
        copy_rows(shape, to, shape->to.pitch, task->stage, shape->width);
        break;
    case FROM_WORD:
        store_words(to, task->stage, shape->width);
        return CUDA_SUCCESS;
    }
    report_copy(task, begin_ns);
    return CUDA_SUCCESS;
}

static copy_work *create_copy(const transfer *shape, source from, size_t stage_bytes)
{
    copy_work *task = work_create(WORK_COPY, sizeof *task + stage_bytes, run_copy);
    task->shape = *shape;
    task->source = from;
    return task;
}

/* The call returns with the source read, but the destination perhaps not yet written. */
static CUresult upload_pageable(const transfer *shape, stream *on, timing mode)
{
    size_t bytes = shape->width * shape->rows;
    if (mode == BLOCKING || bytes > STAGED_AT_ONCE)
        TRY(stream_finish(on));
    copy_work *task = create_copy(shape, FROM_STAGE, bytes);
    copy_rows(shape, task->stage, shape->width, (void *)(uintptr_t)shape->from.address,
              shape->from.pitch);
    stream_submit(on, &task->header);
    return CUDA_SUCCESS;
}

static bool is_on_device(const region *found)
{
    return found && found->header.kind == STANDIN_CUDA_DEVICE_MEMORY;
}

static bool is_on_host(const region *found)
{
    return !found || (!is_on_device(found) && found->header.kind != STANDIN_CUDA_MANAGED_MEMORY);
}

static CUresult copy(const transfer *shape, CUstream handle, timing mode)
{
    stream *on;
    TRY(stream_use(handle, &on));
    if (shape->width == 0 || shape->rows == 0)
        return CUDA_SUCCESS;
    region *to;
    region *from;
    TRY(locate(shape, &shape->to, &to));
    TRY(locate(shape, &shape->from, &from));
    if (!on->capture && !from && is_on_device(to))
        return upload_pageable(shape, on, mode);

    bool waits = mode == BLOCKING ? !is_on_device(to) || !is_on_device(from)
                                  : !to || !from || (is_on_host(to) && is_on_host(from));
    stream_submit(on, &create_copy(shape, FROM_MEMORY, 0)->header);
    return waits && !on->capture ? stream_finish(on) : CUDA_SUCCESS;
}

static side host_side(const void *address)
{
    return (side){.type = CU_MEMORYTYPE_HOST, .address = (uintptr_t)address};
}

static side device_side(CUdeviceptr address)
{
    return (side){.type = CU_MEMORYTYPE_DEVICE, .address = address};
}

static CUresult copy_bytes(side to, side from, size_t bytes, CUstream handle, timing mode)
{
    return copy(&(transfer){to, from, bytes, 1}, handle, mode);
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount)
{
    REPORT(cuMemcpyHtoD_v2, dstDevice, srcHost, ByteCount);
    ENTER(NEEDS_CONTEXT);
    return copy_bytes(device_side(dstDevice), host_side(srcHost), ByteCount, NULL, BLOCKING);
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount)
{
    REPORT(cuMemcpyDtoH_v2, dstHost, srcDevice, ByteCount);
    ENTER(NEEDS_CONTEXT);
    return copy_bytes(host_side(dstHost), device_side(srcDevice), ByteCount, NULL, BLOCKING);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream)
{
    REPORT(cuMemcpyHtoDAsync_v2, dstDevice, srcHost, ByteCount, hStream);
    ENTER(NEEDS_CONTEXT);
    return copy_bytes(device_side(dstDevice), host_side(srcHost), ByteCount, hStream, ASYNCHRONOUS);
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream)
{
    REPORT(cuMemcpyDtoHAsync_v2, dstHost, srcDevice, ByteCount, hStream);
    ENTER(NEEDS_CONTEXT);
    return copy_bytes(host_side(dstHost), device_side(srcDevice), ByteCount, hStream, ASYNCHRONOUS);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream)
{
    REPORT(cuMemcpyDtoDAsync_v2, dstDevice, srcDevice, ByteCount, hStream);
    ENTER(NEEDS_CONTEXT);
    return copy_bytes(device_side(dstDevice), device_side(srcDevice), ByteCount, hStream,
                      ASYNCHRONOUS);
}

CUresult cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, size_t ByteCount, CUstream hStream)
{
    REPORT(cuMemcpyAsync, dst, src, ByteCount, hStream);
    ENTER(NEEDS_CONTEXT);
    return copy_bytes((side){CU_MEMORYTYPE_UNIFIED, dst, 0}, (side){CU_MEMORYTYPE_UNIFIED, src, 0},
                      ByteCount, hStream, ASYNCHRONOUS);
}

/* Checks a side of a rectangle, and moves its address to the corner. */
static CUresult place(side *end, const void *host, size_t x, size_t y, size_t width)
{
    REQUIRE(end->type == CU_MEMORYTYPE_HOST || end->type == CU_MEMORYTYPE_DEVICE ||
                end->type == CU_MEMORYTYPE_UNIFIED,
            CUDA_ERROR_INVALID_VALUE);
    REQUIRE(end->pitch <= INT_MAX && width <= end->pitch && x <= end->pitch - width,
            CUDA_ERROR_INVALID_VALUE);
    if (end->type == CU_MEMORYTYPE_HOST)
        end->address = (uintptr_t)host;
    end->address += y * end->pitch + x;
    return CUDA_SUCCESS;
}

static CUresult copy_rectangle(const CUDA_MEMCPY2D *asked, CUstream handle, timing mode)
{
    REQUIRE(asked, CUDA_ERROR_INVALID_VALUE);
    transfer shape = {.to = {asked->dstMemoryType, asked->dstDevice, asked->dstPitch},
                      .from = {asked->srcMemoryType, asked->srcDevice, asked->srcPitch},
                      .width = asked->WidthInBytes,
                      .rows = asked->Height};
    TRY(place(&shape.to, asked->dstHost, asked->dstXInBytes, asked->dstY, shape.width));
    TRY(place(&shape.from, asked->srcHost, asked->srcXInBytes, asked->srcY, shape.width));
    return copy(&shape, handle, mode);
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D *pCopy)
{
    REPORT(cuMemcpy2D_v2, pCopy);
    ENTER(NEEDS_CONTEXT);
    return copy_rectangle(pCopy, NULL, BLOCKING);
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *pCopy, CUstream hStream)
{
    REPORT(cuMemcpy2DAsync_v2, pCopy, hStream);
    ENTER(NEEDS_CONTEXT);
    return copy_rectangle(pCopy, hStream, ASYNCHRONOUS);
}

static CUresult fill(CUdeviceptr address, uint32_t word, size_t bytes, CUstream handle, timing mode)
{
    stream *on;
    TRY(stream_use(handle, &on));
    if (bytes == 0)
        return CUDA_SUCCESS;
    transfer shape = {.to = device_side(address), .width = bytes, .rows = 1};
    region *to;
    TRY(locate(&shape, &shape.to, &to));
    copy_work *task = create_copy(&shape, FROM_WORD, sizeof word);
    memcpy(task->stage, &word, sizeof word);
    stream_submit(on, &task->header);
    return mode == BLOCKING && !is_on_device(to) ? stream_finish(on) : CUDA_SUCCESS;
}

CUresult cuMemsetD8(CUdeviceptr dstDevice, unsigned char uc, size_t N)
{
    ENTER(NEEDS_CONTEXT);
    return fill(dstDevice, uc * 0x01010101U, N, NULL, BLOCKING);
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    return fill(dstDevice, uc * 0x01010101U, N, hStream, ASYNCHRONOUS);
}

CUresult cuMemsetD32Async(CUdeviceptr dstDevice, unsigned ui, size_t N, CUstream hStream)
{
    ENTER(NEEDS_CONTEXT);
    REQUIRE(dstDevice % sizeof ui == 0 && N <= SIZE_MAX / sizeof ui, CUDA_ERROR_INVALID_VALUE);
    return fill(dstDevice, ui, N * sizeof ui, hStream, ASYNCHRONOUS);
}
