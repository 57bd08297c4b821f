/* Expands the headers' macros, as C and as C++. It is compiled and never run. */
#include <zcbuf/bulk.h>
#include <zcbuf/diagnose.h>
#include <zcbuf/fd.h>

zcb_counters at_file_scope = ZCB_INIT(zcb_counters);

uint64_t in_both_languages(void)
{
    zcb_desc desc = ZCB_INIT(zcb_desc);
    const zcb_options options = ZCB_INIT(zcb_options);
    zcb_advice advice = ZCB_INIT(zcb_advice);
    zcb_fd source = ZCB_INIT(zcb_fd);
    zcb_heap heap = ZCB_INIT(zcb_heap);
    zcb_bulk_options bulk = ZCB_INIT(zcb_bulk_options);
    return desc.size + options.max_bytes + advice.cpu_faster_below + source.offset +
           heap.struct_size + bulk.threads + (ZCB_POLL ^ ZCB_FOREVER) + ZCB_MAX_PLANES +
           ZCB_MAX_FALLBACKS + ZCB_BULK_MAX_THREADS + ZCB_DIAGNOSIS_FRAME_BYTES +
           sizeof ZCB_SCRATCH_NOTICE;
}

#ifdef __cplusplus
zcb_use as_the_header_advises(zcb_buffer *buffer)
{
    zcb_use use = {};
    use.buffer = buffer;
    return use;
}
#else
uint64_t in_c_only(zcb_buffer *buffer)
{
    zcb_use uses[] = {ZCB_USE(buffer, ZCB_READ), ZCB_USE(buffer, ZCB_WRITE, .offset = 64)};
    return uses[1].offset + ZCB_DESC(.size = 1)->size + ZCB_OPTIONS(.max_bytes = 1)->max_bytes +
           ZCB_FD(3)->offset + ZCB_FD(3, .offset = 4096)->offset +
           ZCB_HEAP(.fallbacks = {"udmabuf", "memfd"})->struct_size +
           ZCB_BULK_OPTIONS(.threads = 2)->threads;
}
#endif
