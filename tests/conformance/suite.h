/* All that a conformance test uses. */
#ifndef CONFORMANCE_SUITE_H
#define CONFORMANCE_SUITE_H

#include "tests/common/buffers.h"
#include "tests/common/gate.h"
#include "tests/common/model.h"
#include "tests/common/pattern.h"
#include "tests/common/rig.h"
#include "tests/common/usage.h"
#include "tests/common/witness.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    FRAMES = 3,
    MILLISECOND = 1000000,
};

static inline bool runtime_is(const char *words)
{
    const char *name = getenv("ZCBUF_TEST_RUNTIME");
    return name && mentions(name, words);
}

static inline void check_reason(zcb_buffer *buffer, const char *words)
{
    zcb_buffer_info info = info_of(buffer);
    if (!mentions(info.reason, words))
        FAIL("the reason lacks \"%s\": %s", words, info.reason);
}

#endif
