/* The proof's kernel, as PTX old enough for every driver since 10.2, so that building the library
 * needs no CUDA compiler. It stores the complement of `count` 16-byte vectors. */
#include "backends/cuda/backend.h"
#include "util/numbers.h"

/* It is also timed, so it has enough threads to fill the link, or the GPU's own memory. */
enum {
    BLOCK_THREADS = 256,
    MOST_BLOCKS = 1024
};

static const char ptx[] =
    ".version 6.0\n"
    ".target sm_50\n"
    ".address_size 64\n"
    ".visible .entry zcb_probe(.param .u64 from, .param .u64 to, .param .u32 count)\n"
    "{\n"
    "    .reg .pred done;\n"
    "    .reg .b32 i, n, step, group, width, x, y, z, w;\n"
    "    .reg .b64 source, target, offset, at;\n"
    "    ld.param.u64 source, [from];\n"
    "    ld.param.u64 target, [to];\n"
    "    ld.param.u32 n, [count];\n"
    "    mov.u32 group, %ctaid.x;\n"
    "    mov.u32 width, %ntid.x;\n"
    "    mov.u32 i, %tid.x;\n"
    "    mov.u32 step, %nctaid.x;\n"
    "    mad.lo.u32 i, group, width, i;\n"
    "    mul.lo.u32 step, step, width;\n"
    "next:\n"
    "    setp.ge.u32 done, i, n;\n"
    "    @done bra out;\n"
    "    mul.wide.u32 offset, i, 16;\n"
    "    add.u64 at, source, offset;\n"
    "    ld.v4.b32 {x, y, z, w}, [at];\n"
    "    not.b32 x, x;\n"
    "    not.b32 y, y;\n"
    "    not.b32 z, z;\n"
    "    not.b32 w, w;\n"
    "    add.u64 at, target, offset;\n"
    "    st.v4.b32 [at], {x, y, z, w};\n"
    "    add.u32 i, i, step;\n"
    "    bra next;\n"
    "out:\n"
    "    ret;\n"
    "}\n";

static zcb_status launch(zcb_cuda *cuda, CUstream stream, CUdeviceptr from, CUdeviceptr to,
                         unsigned count)
{
    if (!cuda->module)
        ZCB_TRY(ZCB_CU(cuModuleLoadData, &cuda->module, ptx));
    if (!cuda->probe)
        ZCB_TRY(ZCB_CU(cuModuleGetFunction, &cuda->probe, cuda->module, "zcb_probe"));
    void *arguments[] = {&from, &to, &count};
    unsigned blocks = (unsigned)zcb_min(count / BLOCK_THREADS + 1, MOST_BLOCKS);
    return ZCB_CU(cuLaunchKernel, cuda->probe, blocks, 1, 1, BLOCK_THREADS, 1, 1, 0, stream,
                  arguments, NULL);
}

zcb_status zcb_cuda_probe(zcb_queue *queue, const zcb_memory *from, const zcb_memory *to,
                          size_t size)
{
    ZCB_CUDA_RETURN_IN_CONTEXT(queue->device,
                               launch(zcb_cuda_of(queue->device), queue->native, from->address,
                                      to->address, (unsigned)(size / 16)));
}
