/* How fast the CPU reads a heap's memory. An uncached heap can be ten times slower than others. */
#include <string.h>

#include "core/error.h"
#include "core/fit.h"
#include "core/heaps.h"
#include "os/clock.h"
#include "util/numbers.h"

/* About a 1080p NV12 frame, and small enough for a contiguous heap. */
#define FRAME (3 * ZCB_MIB)

enum {
    ROUNDS = 5
};

/* With copies, as a program that takes frames from a decoder reads. */
static bool holds_only(const unsigned char *frame, unsigned char value)
{
    unsigned char piece[16 * ZCB_KIB];
    bool right = true;
    for (size_t at = 0; at < FRAME; at += sizeof piece) {
        memcpy(piece, frame + at, sizeof piece);
        right &= piece[0] == value && memcmp(piece, piece + 1, sizeof piece - 1) == 0;
    }
    return right;
}

/* The descriptor is -1 for memory that needs no upkeep. Gives 0 or errno. */
static int play_round(int dma_buf, unsigned char *frame, unsigned char value, double *ns,
                      bool *right)
{
    int error = dma_buf < 0 ? 0 : zcb_sync_start(dma_buf, ZCB_SYNC_WRITE);
    if (error)
        return error;
    memset(frame, value, FRAME);
    error = dma_buf < 0 ? 0 : zcb_sync_end(dma_buf, ZCB_SYNC_WRITE);
    uint64_t start = zcb_now();
    if (error || (dma_buf >= 0 && (error = zcb_sync_start(dma_buf, ZCB_SYNC_READ))))
        return error;
    *right &= holds_only(frame, value);
    error = dma_buf < 0 ? 0 : zcb_sync_end(dma_buf, ZCB_SYNC_READ);
    *ns = (double)(zcb_now() - start);
    return error;
}

static zcb_status time_reads(int dma_buf, unsigned char *frame, double *read_speed)
{
    double ns[ROUNDS];
    bool right = true;
    for (size_t round = 0; round < ROUNDS; round++) {
        int error = play_round(dma_buf, frame, (unsigned char)(round + 1), &ns[round], &right);
        if (error)
            return ZCB_FAIL_DRIVER(ZCB_ERR_DRIVER, error, "DMA_BUF_IOCTL_SYNC failed: %s",
                                   strerror(error));
    }
    if (!right)
        return ZCB_FAIL(ZCB_ERR_BAD_MEMORY, "the memory did not keep its bytes");
    *read_speed = (double)FRAME * 1e9 / zcb_median(ns, ROUNDS);
    return ZCB_OK;
}

static zcb_status time_plain_memory(double *read_speed)
{
    zcb_pages pages;
    int error = zcb_pages_map(FRAME, false, &pages);
    if (error)
        return ZCB_FAIL(ZCB_ERR_NO_MEMORY, "cannot map plain memory to time: %s", strerror(error));
    zcb_status status = time_reads(-1, pages.start, read_speed);
    zcb_pages_unmap(&pages);
    return status;
}

zcb_status zcb_measure_heap(const char *name, double *read_speed)
{
    ZCB_REQUIRE(read_speed);
    *read_speed = 0;
    if (!name)
        return time_plain_memory(read_speed);
    zcb_scratch scratch = {0};
    zcb_file file;
    ZCB_TRY(zcb_scratch_create(name, FRAME, &scratch));
    bool is_dma_buf = zcb_examine_file(scratch.fd, &file) == 0 && file.is_dma_buf;
    zcb_status status = time_reads(is_dma_buf ? scratch.fd : -1, scratch.pages.start, read_speed);
    zcb_scratch_destroy(&scratch);
    return status;
}
