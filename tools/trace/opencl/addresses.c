#include "tools/trace/opencl/addresses.h"

#include <stdlib.h>

#include "util/list.h"
#include "util/numbers.h"

typedef struct allocation_entry {
    zcb_interval range;
    ocl_allocation allocation;
    uint64_t made_ns;
} allocation_entry;

typedef struct mapping_entry {
    zcb_interval range;
    zcb_interval by_owner;
    ocl_mapping mapping;
} mapping_entry;

static zcb_intervals allocations;
static zcb_intervals mappings;
static zcb_intervals mappings_by_owner;

static void forget_mapping(mapping_entry *entry)
{
    zcb_intervals_remove(&mappings, &entry->range);
    zcb_intervals_remove(&mappings_by_owner, &entry->by_owner);
    free(entry);
}

void ocl_forget_mappings_of(const void *owner)
{
    for (zcb_interval *found; (found = ocl_table_find(&mappings_by_owner, owner));)
        forget_mapping(ZCB_OWNER(found, mapping_entry, by_owner));
}

void ocl_add_mapping(ocl_mapping mapping)
{
    mapping_entry *entry = ocl_allocate(sizeof *entry);
    if (!entry)
        return;
    entry->mapping = mapping;
    uintptr_t start = (uintptr_t)mapping.start;
    ocl_lock();
    zcb_intervals_add(&mappings, &entry->range, start, start + zcb_max(mapping.span, 1));
    ocl_table_add(&mappings_by_owner, &entry->by_owner, mapping.owner);
    ocl_unlock();
}

static bool is_same_map(zcb_interval *range, void *wanted)
{
    const ocl_mapping *held = &ZCB_OWNER(range, mapping_entry, range)->mapping;
    const ocl_mapping *mapping = wanted;
    return held->owner == mapping->owner && held->start == mapping->start;
}

ocl_mapping ocl_take_mapping(const void *owner, const void *start)
{
    ocl_mapping wanted = {.owner = owner, .start = start};
    ocl_mapping mapping = {0};
    ocl_lock();
    mapping_entry *entry = (mapping_entry *)zcb_intervals_find(
        &mappings, (uintptr_t)start, (uintptr_t)start + 1, is_same_map, &wanted);
    if (entry) {
        mapping = entry->mapping;
        forget_mapping(entry);
    }
    ocl_unlock();
    return mapping;
}

static void forget_allocation(allocation_entry *entry)
{
    ocl_forget_mappings_of(entry->allocation.start);
    zcb_intervals_remove(&allocations, &entry->range);
    free(entry);
}

void ocl_add_allocation(ocl_allocation allocation)
{
    allocation_entry *entry = ocl_allocate(sizeof *entry);
    if (!entry)
        return;
    *entry = (allocation_entry){.allocation = allocation, .made_ns = trace_now()};
    uintptr_t start = (uintptr_t)allocation.start;
    uintptr_t end = start + zcb_max(allocation.size, 1);
    ocl_lock();
    for (zcb_interval *stale; (stale = zcb_intervals_find(&allocations, start, end, NULL, NULL));)
        forget_allocation((allocation_entry *)stale);
    zcb_intervals_add(&allocations, &entry->range, start, end);
    ocl_unlock();
}

void ocl_forget_allocation(const void *start, uint64_t freed_ns)
{
    ocl_lock();
    allocation_entry *entry = ocl_table_find(&allocations, start);
    if (entry && entry->allocation.start == start && entry->made_ns <= freed_ns)
        forget_allocation(entry);
    ocl_unlock();
}

ocl_allocation ocl_find_allocation(const void *pointer)
{
    ocl_lock();
    const allocation_entry *entry = ocl_table_find(&allocations, pointer);
    ocl_allocation found = entry ? entry->allocation : (ocl_allocation){.memory = TRACE_PAGEABLE};
    ocl_unlock();
    return found;
}

static bool is_pinned_up_to(zcb_interval *range, void *end)
{
    return ZCB_OWNER(range, mapping_entry, range)->mapping.is_pinned &&
           range->end >= *(uintptr_t *)end;
}

trace_memory ocl_memory_at(const void *pointer, size_t size)
{
    uintptr_t start = (uintptr_t)pointer;
    uintptr_t end = start + size;
    ocl_lock();
    bool is_pinned = zcb_intervals_find(&mappings, start, start + 1, is_pinned_up_to, &end) != NULL;
    ocl_unlock();
    if (is_pinned)
        return TRACE_PINNED;
    trace_memory memory = ocl_find_allocation(pointer).memory;
    return memory == TRACE_SVM_COARSE ? TRACE_DEVICE_MEMORY : memory;
}
