/* Facts about the program's own memory. */
#include "tools/trace/record/recorder.h"

static uint16_t alignment_of(uintptr_t value)
{
    value |= TRACE_MAX_ALIGNMENT;
    return (uint16_t)(value & -value);
}

void trace_describe_range(trace_kind *kind, const void *address, size_t size)
{
    kind->address_alignment = alignment_of((uintptr_t)address);
    kind->size_alignment = alignment_of(size);
}
