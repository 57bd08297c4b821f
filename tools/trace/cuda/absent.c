/* In a build without CUPTI's headers, a CUDA program must still not pass for clean. */
#include "tools/trace/cuda/injection.h"
#include "tools/trace/record/recorder.h"

int InitializeInjection(void)
{
    if (trace_is_wanted())
        trace_gap("CUDA is not traced: this zcbuf was built without CUPTI's headers. Build it "
                  "again with the CUDA toolkit installed.");
    return 1;
}
