#include "core/plain_memory.h"

#include <string.h>

#include "core/error.h"
#include "core/fit.h"
#include "os/clock.h"
#include "os/pages.h"
#include "util/numbers.h"

#define FRAME (8 * ZCB_MIB)

enum {
    ROUNDS = 7
};

static bool holds_only(const unsigned char *frame, unsigned char value)
{
    unsigned char expected[4 * ZCB_KIB];
    memset(expected, value, sizeof expected);
    for (size_t at = 0; at < FRAME; at += sizeof expected) {
        if (memcmp(frame + at, expected, sizeof expected) != 0)
            return false;
    }
    return true;
}

/* Two frames take turns, so that none is read straight after it was written. */
zcb_status zcb_time_plain_memory(zcb_costs *costs)
{
    zcb_pages pages;
    int error = zcb_pages_map(2 * FRAME, false, &pages);
    if (error)
        return ZCB_FAIL(ZCB_ERR_NO_MEMORY, "cannot map plain memory to time: %s", strerror(error));
    double write_ns[ROUNDS];
    double read_ns[ROUNDS];
    bool right = true;
    for (size_t round = 0; round < ROUNDS; round++) {
        uint64_t start = zcb_now();
        memset(pages.start + round % 2 * FRAME, (int)round + 1, FRAME);
        uint64_t written = zcb_now();
        right &= holds_only(pages.start + (round + 1) % 2 * FRAME, (unsigned char)round);
        read_ns[round] = (double)(zcb_now() - written);
        write_ns[round] = (double)(written - start);
    }
    zcb_pages_unmap(&pages);
    costs->cpu_write_ns_per_byte = zcb_median(write_ns, ROUNDS) / (double)FRAME;
    costs->cpu_read_ns_per_byte = zcb_median(read_ns, ROUNDS) / (double)FRAME;
    return right ? ZCB_OK : ZCB_FAIL(ZCB_ERR_BAD_MEMORY, "plain memory did not keep its bytes");
}
