/* The proof for the caller's memory at a given alignment. */
#include <zcbuf/diagnose.h>

#include "core/abi.h"
#include "core/alignment.h"
#include "core/device.h"
#include "core/error.h"
#include "util/numbers.h"

static zcb_status check_alignment(const char *name, size_t alignment)
{
    if (alignment == 0 || alignment != zcb_alignment_of(alignment))
        return ZCB_FAIL(ZCB_ERR_INVALID, "%s is %zu, which is no power of two", name, alignment);
    return ZCB_OK;
}

static zcb_memory_class class_for(size_t address_alignment, size_t size_alignment)
{
    return (zcb_memory_class){.kind = ZCB_MEMORY_ANONYMOUS,
                              .address_alignment = zcb_min(address_alignment, zcb_page_size()),
                              .size_alignment = zcb_min(size_alignment, zcb_page_size())};
}

zcb_status zcb_prove_import(zcb_device *device, const char *method, size_t address_alignment,
                            size_t size_alignment, zcb_import_report *report)
{
    ZCB_TRY(zcb_check_device(device));
    ZCB_REQUIRE(method);
    ZCB_REQUIRE(report);
    ZCB_TRY(check_alignment("address_alignment", address_alignment));
    ZCB_TRY(check_alignment("size_alignment", size_alignment));
    zcb_method *found;
    ZCB_TRY(zcb_find_method(device, method, &found));
    if (!zcb_can_wrap(found))
        return ZCB_FAIL(ZCB_ERR_INVALID, "%s cannot wrap the caller's memory", found->name);
    /* With no handle there is no start that a driver could object to, or move to a shadow. */
    if (device->gives_addresses || found->traits & ZCB_TRAIT_POINTER_ONLY)
        address_alignment = zcb_max(address_alignment, device->info.alignment);

    const zcb_proof *asked;
    const zcb_proof *pages;
    ZCB_TRY(zcb_proof_for(device, found, class_for(address_alignment, size_alignment), &asked));
    ZCB_TRY(zcb_proof_for(device, found, class_for(SIZE_MAX, SIZE_MAX), &pages));
    zcb_alignment needed = {0};
    if (asked->verdict != ZCB_SHARED && pages->verdict == ZCB_SHARED &&
        zcb_find_alignment(device, found, zcb_proof_for, &needed) != ZCB_OK)
        needed = (zcb_alignment){zcb_page_size(), zcb_page_size()};

    zcb_import_report ours = {.verdict = asked->verdict,
                              .page_verdict = pages->verdict,
                              .min_alignment = needed.address,
                              .size_multiple = needed.size};
    zcb_append(ours.reason, sizeof ours.reason, "%s", asked->reason);
    return zcb_write_struct(report, &ours, sizeof ours, "zcb_import_report");
}
