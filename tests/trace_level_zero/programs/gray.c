/* Turns video frames gray on an integrated GPU, in the three ways that a SYCL program might. */
#include <stdlib.h>
#include <string.h>

#include "gpu.h"

enum {
    FRAMES = 30,
    PIXELS = 640 * 360,
    RGB_SIZE = 3 * PIXELS,
};

/* What SYCL's adapter does for a buffer with use_host_ptr: the data goes into host USM and back. */
static void with_buffers(void)
{
    static unsigned char rgb[RGB_SIZE], gray[PIXELS];
    void *in = host_usm(RGB_SIZE), *out = host_usm(PIXELS);
    for (unsigned frame = 0; frame < FRAMES; frame++) {
        paint(rgb, PIXELS, frame);
        MARK("in", zeCommandListAppendMemoryCopy(gpu.blocking, in, rgb, RGB_SIZE, NO_EVENTS));
        append_gray(gpu.blocking, in, out, PIXELS);
        MARK("back", zeCommandListAppendMemoryCopy(gpu.blocking, gray, out, PIXELS, NO_EVENTS));
        require_gray(rgb, gray, PIXELS);
    }
    free_usm(in);
    free_usm(out);
}

/* USM removes the copies, but every frame pays for new memory. */
static void with_fresh_usm(void)
{
    ze_host_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    for (unsigned frame = 0; frame < FRAMES; frame++) {
        void *rgb;
        MARK("allocate", zeMemAllocHost(gpu.context, &desc, RGB_SIZE + PIXELS, 0, &rgb));
        unsigned char *gray = (unsigned char *)rgb + RGB_SIZE;
        paint(rgb, PIXELS, frame);
        append_gray(gpu.blocking, rgb, gray, PIXELS);
        require_gray(rgb, gray, PIXELS);
        free_usm(rgb);
    }
}

static void mended(void)
{
    unsigned char *rgb = host_usm(RGB_SIZE), *gray = host_usm(PIXELS);
    for (unsigned frame = 0; frame < FRAMES; frame++) {
        paint(rgb, PIXELS, frame);
        append_gray(gpu.blocking, rgb, gray, PIXELS);
        require_gray(rgb, gray, PIXELS);
    }
    free_usm(rgb);
    free_usm(gray);
}

int main(int argc, char **argv)
{
    const char *way = argc == 2 ? argv[1] : "";
    gpu_open();
    if (!strcmp(way, "buffers"))
        with_buffers();
    else if (!strcmp(way, "fresh-usm"))
        with_fresh_usm();
    else if (!strcmp(way, "mended"))
        mended();
    else
        require(false, "usage: level_zero_gray buffers|fresh-usm|mended");
    gpu_close();
    return 0;
}
