/* Records found by an OpenCL handle, which is each record's first member. */
#ifndef ARM_IMPORT_TABLE_H
#define ARM_IMPORT_TABLE_H

#include <pthread.h>
#include <stdbool.h>

typedef struct table {
    pthread_mutex_t lock;
    void *root;
} table;

#define TABLE_INIT                                                                                 \
    {                                                                                              \
        .lock = PTHREAD_MUTEX_INITIALIZER                                                          \
    }

void table_lock(table *records);
void table_unlock(table *records);

/* These need the lock. Adding fails if memory is short or the handle is there already. */
void *table_find(const table *records, const void *handle);
bool table_add(table *records, void *record);
void table_remove(table *records, const void *record);

#endif
