/* OpenCL's out-of-order queues, on which nothing but the brackets orders the work. */
#include "tests/common/rig.h"
#include "walker.h"

#ifdef ZCB_HAVE_OPENCL
#include "tests/common/native_opencl.h"

void *out_of_order_queue(void)
{
    if (!mentions(rig.info.api, "opencl") || !has_out_of_order_queues())
        return NULL;
    void *queue = queue_with(rig.context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    defer(rig.native->queue_destroy, queue);
    return queue;
}
#else
void *out_of_order_queue(void)
{
    return NULL;
}
#endif
