#include "agent.h"

trace_slot agent_call(trace_kind kind, int bytes)
{
    trace_attach(TRACE_OPENCL);
    trace_call call = {"clCopy", trace_here(), kind, (uint64_t)bytes, trace_now(), 0, 0, 0};
    call.end_ns = trace_now();
    return trace_record(&call);
}

trace_slot agent_copy(int bytes)
{
    return agent_call(AGENT_COPY, bytes);
}
