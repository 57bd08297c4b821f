#include "core/scratch_notice.h"

#include <zcbuf/diagnose.h>

#include "os/library.h"

void zcb_announce_scratch(bool is_scratch)
{
    zcb_function notice = zcb_global_function(ZCB_SCRATCH_NOTICE);
    if (notice)
        ((void (*)(bool))notice)(is_scratch);
}
