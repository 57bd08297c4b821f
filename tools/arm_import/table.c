#include "tools/arm_import/table.h"

#include <search.h>
#include <stdint.h>
#include <string.h>

static int compare_handles(const void *left, const void *right)
{
    uintptr_t a;
    uintptr_t b;
    memcpy(&a, left, sizeof a);
    memcpy(&b, right, sizeof b);
    return (a > b) - (a < b);
}

void table_lock(table *records)
{
    pthread_mutex_lock(&records->lock);
}

void table_unlock(table *records)
{
    pthread_mutex_unlock(&records->lock);
}

void *table_find(const table *records, const void *handle)
{
    void **node = tfind(&handle, &records->root, compare_handles);
    return node ? *node : NULL;
}

bool table_add(table *records, void *record)
{
    void **node = tsearch(record, &records->root, compare_handles);
    return node && *node == record;
}

void table_remove(table *records, const void *record)
{
    tdelete(record, &records->root, compare_handles);
}
