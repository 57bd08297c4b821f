#include "core/modifiers.h"

#include <inttypes.h>

#include "core/error.h"
#include "util/numbers.h"

/* The top byte is the vendor's number, and the rest is the vendor's to define. */
#define VENDOR(number) ((uint64_t)(number) << 56)
#define VENDOR_BITS VENDOR(0xff)
#define ARM_KIND(number) (VENDOR(8) | (uint64_t)(number) << 52)
#define ARM_KIND_BITS (VENDOR_BITS | ARM_KIND(0xf))

/* The first that matches names it. */
static const struct {
    uint64_t value;
    uint64_t bits;
    const char *name;
} layouts[] = {
    {~VENDOR_BITS, UINT64_MAX, "DRM_FORMAT_MOD_INVALID, which leaves the layout unsaid"},
    {VENDOR(1) | 1, UINT64_MAX, "Intel's X tiling"},
    {VENDOR(1) | 2, UINT64_MAX, "Intel's Y tiling"},
    {VENDOR(1), VENDOR_BITS, "a tiled or compressed layout of Intel's"},
    {VENDOR(2), VENDOR_BITS, "a tiled or compressed layout of AMD's"},
    {VENDOR(3), VENDOR_BITS, "a tiled or block-linear layout of NVIDIA's"},
    {VENDOR(4), VENDOR_BITS, "a tiled layout of Samsung's"},
    {VENDOR(5) | 1, UINT64_MAX, "Qualcomm's compressed layout, UBWC"},
    {VENDOR(5), VENDOR_BITS, "a tiled layout of Qualcomm's"},
    {VENDOR(6), VENDOR_BITS, "a tiled layout of Vivante's"},
    {VENDOR(7), VENDOR_BITS, "a tiled or columned layout of Broadcom's"},
    {ARM_KIND(0), ARM_KIND_BITS, "Arm's compressed layout, AFBC"},
    {ARM_KIND(2), ARM_KIND_BITS, "Arm's compressed layout, AFRC"},
    {VENDOR(8), VENDOR_BITS, "a tiled layout of Arm's"},
    {VENDOR(9), VENDOR_BITS, "a tiled layout of Allwinner's"},
    {VENDOR(10), VENDOR_BITS, "a compressed layout of Amlogic's"},
};

zcb_status zcb_check_modifier(uint64_t modifier)
{
    if (!modifier)
        return ZCB_OK;
    size_t at = 0;
    while (at < ZCB_COUNT(layouts) && (modifier & layouts[at].bits) != layouts[at].value)
        at++;
    return ZCB_FAIL(ZCB_ERR_INVALID,
                    "the format modifier 0x%016" PRIx64 " is %s, and only linear rows are "
                    "supported; ask the producer for DRM_FORMAT_MOD_LINEAR",
                    modifier, at < ZCB_COUNT(layouts) ? layouts[at].name : "unknown");
}
