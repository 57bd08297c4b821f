/* Tests of descriptors that need the kernel stand-in, to see what it saw or to make it misbehave.
 */
#ifndef DESCRIPTORS_SUITE_H
#define DESCRIPTORS_SUITE_H

#include "tests/common/descriptors.h"
#include "tests/conformance/suite.h"

#include <errno.h>
#include <fcntl.h>

/* One page, whole. */
static inline producer camera_with(unsigned quirks)
{
    offer_heaps("system udmabuf");
    return quirky_dma_buf(page_size(), quirks);
}

/* The first method that is proved to import dma-bufs, or NULL. */
static inline const char *dma_buf_route(void)
{
    const char *method = NULL;
    for (size_t i = 0; (method = zcb_method_name(rig.device, i)); i++) {
        if (proof_of(method).dma_buf_only && proof_of(method).verdict == ZCB_SHARED)
            break;
    }
    return method;
}

#define SYNCS(from, wanted)                                                                        \
    (reached(__FILE__, __LINE__), assert_string_equal(standin_take_syncs((from).fd), wanted))

#endif
