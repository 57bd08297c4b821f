/* What to change: first in the program's own API, then with zcbuf. */
#include <string.h>
#include <zcbuf/diagnose.h>

#include "tools/trace/report/rules.h"
#include "tools/trace/report/words.h"

typedef struct api_calls {
    const char *pin;
    const char *share;
    const char *never_block;
    const char *wait;
} api_calls;

/* A program that works with pointers has no use for a buffer. */
static bool is_opencl_usm(const trace_site *site)
{
    return site->kind.api == TRACE_OPENCL && site->function && strstr(site->function, "Mem") &&
           strstr(site->function, "INTEL");
}

static const api_calls *calls_for(const trace_site *site)
{
    static const api_calls usm = {"clHostMemAllocINTEL (sycl::malloc_host)",
                                  "host USM (clHostMemAllocINTEL, sycl::malloc_host)",
                                  "Order the commands by events or an in-order queue",
                                  "clFinish (queue::wait in SYCL)"};
    static const api_calls calls[TRACE_APIS] = {
        [TRACE_OPENCL] = {"a CL_MEM_ALLOC_HOST_PTR buffer that stays mapped",
                          "memory that `zcbuf doctor` shows to be shared",
                          "Pass CL_FALSE for blocking", "clFinish or the last read"},
        [TRACE_CUDA] = {"cudaHostAlloc (pin_memory in PyTorch)", "mapped memory (cudaHostAlloc)",
                        "Use pinned memory with cudaMemcpyAsync (non_blocking in PyTorch)",
                        "cudaStreamSynchronize"},
        [TRACE_LEVEL_ZERO] = {"zeMemAllocHost (sycl::malloc_host)",
                              "host USM (zeMemAllocHost, sycl::malloc_host)",
                              "Order the commands by events or an in-order queue",
                              "zeEventHostSynchronize (queue::wait in SYCL)"},
    };
    if (is_opencl_usm(site))
        return &usm;
    return &calls[site->kind.api < TRACE_APIS ? site->kind.api : TRACE_OPENCL];
}

/* In the raw API's words. OpenCL has many ways, so the one that was proved is named. */
static const char *shared_memory_for(const trace_report *report, const trace_site *site)
{
    const trace_run_device *device = device_of(report, site);
    const char *recipe =
        device && !is_opencl_usm(site) ? method_recipe(device->sharing_method) : NULL;
    return recipe ? recipe : calls_for(site)->share;
}

/* Said only where the library has a back end for the site's API. */
static void with_zcbuf(FILE *text, const trace_site *site, const char *way)
{
    for (size_t i = 0; zcb_api_name(i); i++) {
        if (strcmp(zcb_api_name(i), api_key(site->kind.api)) == 0)
            fprintf(text, " With zcbuf, %s.", way);
    }
}

static void with_zcb_alloc(FILE *text, const trace_site *site)
{
    with_zcbuf(text, site,
               is_outbound(&site->kind) ? "use zcb_alloc with ZCB_TO_GPU"
                                        : "use zcb_alloc with ZCB_TO_CPU");
}

static void name_import(FILE *text, const trace_report *report, const trace_site *site)
{
    const trace_site *const *imports = context_of(report, site)->imports;
    for (size_t i = 0; i < MOST_IMPORTS_NAMED && imports[i]; i++)
        fprintf(text, "%s %s:%d", i ? " or" : " The buffer is made at",
                base_name(imports[i]->place.file), imports[i]->place.line);
    if (imports[0])
        fputc('.', text);
}

/* True if there is no more to say. */
static bool explain_excuse(FILE *text, const finding *found)
{
    switch (found->saving.excuse) {
    case EXCUSE_REUSED:
        fputs("Sharing would save nothing: many kernels follow this upload, and they are fastest "
              "on the card's own memory. Leave it.",
              text);
        return true;
    case EXCUSE_NOTHING_SHARES:
        fputs("Sharing would save nothing: no method shares memory with this device. Move only "
              "what has changed, and overlap the copies with kernels.",
              text);
        with_zcbuf(text, found->site, "a ring from zcb_ring_create overlaps them");
        return true;
    case EXCUSE_TRIFLING:
        fprintf(text,
                "Sharing would save next to nothing: copies take under 1%% of %s. To change it "
                "anyway: ",
                found->frames ? "a frame" : "the time in which the device is used");
        return false;
    default:
        return false;
    }
}

void advise_forbidden(FILE *text, const trace_report *report, const finding *found)
{
    (void)report;
    fputs("This driver's cl_arm_import_memory bans the call on imported memory: expect -59 "
          "(CL_INVALID_OPERATION). Wait with clFinish, and use your own pointer.",
          text);
    with_zcbuf(text, found->site, "zcb_wrap and zcb_cpu_begin keep the rules");
}

void advise_never_mapped(FILE *text, const trace_report *report, const finding *found)
{
    fputs("This driver keeps a shadow of the memory. If the CPU reads or writes it after a kernel, "
          "one side sees stale bytes. Put clEnqueueMapBuffer and clEnqueueUnmapMemObject round "
          "each access.",
          text);
    name_import(text, report, found->site);
    with_zcbuf(text, found->site, "use zcb_wrap and zcb_cpu_begin");
}

void advise_misaligned(FILE *text, const trace_report *report, const finding *found)
{
    if (explain_excuse(text, found))
        return;
    const trace_site *site = found->site;
    size_t alignment = site->proof.min_alignment ? site->proof.min_alignment : TRACE_MAX_ALIGNMENT;
    size_t multiple = site->proof.size_multiple ? site->proof.size_multiple : alignment;
    bool bad_size = site->kind.size_alignment < multiple;
    bool bad_address = site->kind.address_alignment < alignment || !bad_size;
    fputs("The driver copies because ", text);
    if (bad_address)
        fprintf(text, "the address is not a multiple of %zu%s", alignment, bad_size ? " and " : "");
    if (bad_size)
        fprintf(text, "the size is not a multiple of %zu", multiple);
    fprintf(text, ". Use aligned_alloc(%zu, size)", (size_t)greater(alignment, sizeof(void *)));
    if (multiple > 1)
        fprintf(text, " with the buffer's size rounded up to %zu", multiple);
    fputc('.', text);
    name_import(text, report, site);
    with_zcb_alloc(text, site);
}

void advise_hidden(FILE *text, const trace_report *report, const finding *found)
{
    if (explain_excuse(text, found))
        return;
    const trace_site *site = found->site;
    bool always = site->kind.address_alignment && site->proof.aligned_verdict == ZCB_COPIED;
    fprintf(text, "This driver copies %s%s. Use %s.", memory_phrase(site->kind.memory),
            always ? ", whatever its alignment" : "", shared_memory_for(report, site));
    name_import(text, report, site);
    with_zcb_alloc(text, site);
}

void advise_migration(FILE *text, const trace_report *report, const finding *found)
{
    (void)report;
    if (explain_excuse(text, found))
        return;
    const trace_site *site = found->site;
    fprintf(text,
            "Pages move whenever the other side uses them. Keep data that changes sides in %s",
            calls_for(site)->share);
    if (site->kind.api == TRACE_CUDA)
        fputs(", or at least move it in one go with cudaMemPrefetchAsync", text);
    fputc('.', text);
    with_zcb_alloc(text, site);
}

void advise_pageable(FILE *text, const trace_report *report, const finding *found)
{
    (void)report;
    if (explain_excuse(text, found))
        return;
    fprintf(text,
            "The driver stages pageable memory through a buffer of its own. Keep the data in "
            "pinned memory, allocated once: %s.",
            calls_for(found->site)->pin);
    if (found->frames) {
        with_zcb_alloc(text, found->site);
        return;
    }
    fputs(" Memory that is copied only once is not worth pinning.", text);
    with_zcbuf(text, found->site, "zcb_bulk_create stages that with several threads");
}

static bool goes_through(const trace_site *site, const char *library)
{
    return site->place.through && strstr(site->place.through, library);
}

void advise_explicit(FILE *text, const trace_report *report, const finding *found)
{
    if (explain_excuse(text, found))
        return;
    const trace_site *site = found->site;
    if (goes_through(site, "libzcbuf.")) {
        fputs("zcbuf chose to copy this buffer, and zcb_buffer_get_info gives its reason. "
              "`zcbuf tune` lets it go by timings, and ZCB_MUST_SHARE rules copies out.",
              text);
        return;
    }
    bool is_input = is_outbound(&site->kind);
    if (is_across_link(report, site))
        fprintf(text, "If kernels %s these bytes only once, they can do so in place: use %s",
                is_input ? "read" : "write", shared_memory_for(report, site));
    else
        fprintf(text, "This device works on the CPU's own RAM, so %s %s",
                is_input ? "produce the data straight into" : "read the result in place from",
                shared_memory_for(report, site));
    fputc('.', text);
    if (goes_through(site, "libopencv"))
        fputs(" Mat::getUMat and UMat::getMat can share, where copyTo never does.", text);
    if (goes_through(site, "sycl") && site->kind.api == TRACE_LEVEL_ZERO)
        fputs(" A sycl::buffer is copied here even with use_host_ptr.", text);
    with_zcb_alloc(text, site);
}

void advise_untouched(FILE *text, const trace_report *report, const finding *found)
{
    (void)report;
    fputs("The pages do not exist yet, and each is faulted in on the way to the device. ", text);
    fputs(found->frames ? "Import a few blocks once, after writing to them, and recycle those."
                        : "Fault them in ahead, with madvise(MADV_HUGEPAGE) and then "
                          "MADV_POPULATE_WRITE or a write to each page.",
          text);
    with_zcbuf(text, found->site, "zcb_reserve and zcb_alloc do that");
}

void advise_allocation(FILE *text, const trace_report *report, const finding *found)
{
    (void)report;
    fprintf(
        text, "%s once, before the loop, with a buffer for each frame in flight, and reuse them.",
        found->site->kind.action == TRACE_IMPORT ? "Import or register the memory" : "Allocate");
    with_zcbuf(text, found->site, "zcb_alloc and zcb_release go through a pool, and are cheap");
}

void advise_flush(FILE *text, const trace_report *report, const finding *found)
{
    (void)report;
    fputs("Each submission pays for cache upkeep on all the imported memory that it uses. Enqueue "
          "all of a frame's kernels, and then flush or wait once.",
          text);
    with_zcbuf(text, found->site, "put them between one zcb_opencl_begin and zcb_opencl_end");
}

void advise_blocking(FILE *text, const trace_report *report, const finding *found)
{
    (void)report;
    const api_calls *calls = calls_for(found->site);
    fprintf(text, "CPU and device take turns at each one. %s, and wait once a frame, in %s.",
            found->site->kind.action == TRACE_WAIT ? "Let the queue keep the order"
                                                   : calls->never_block,
            calls->wait);
    with_zcbuf(text, found->site, "zcb_cpu_begin on the result is the only wait");
}

char *finding_advice(const trace_report *report, const finding *found)
{
    char *advice = NULL;
    size_t size;
    FILE *text = open_memstream(&advice, &size);
    if (!text)
        return NULL;
    found->rule->advise(text, report, found);
    return finish_text(text, &advice);
}
