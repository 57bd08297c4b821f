/* Host memory straight from the system, as the hand-written ways get it. */
#ifndef BENCH_HOST_PAGES_H
#define BENCH_HOST_PAGES_H

#include <stdbool.h>
#include <stddef.h>

typedef enum page_kind {
    PAGES_UNTOUCHED,
    PAGES_POPULATED,
    PAGES_HUGE, /* populated too; ordinary pages where the system grants no others */
} page_kind;

typedef struct host_pages {
    void *data;
    void *mapping;
    size_t mapped_bytes;
} host_pages;

bool host_pages_get(host_pages *pages, size_t size, page_kind kind);

/* Ignores pages that were never got. */
void host_pages_free(host_pages *pages);

bool huge_pages_available(void);

/* Gives free heap back, or a driver that uses malloc would get the same warm pages again. */
void trim_heap(void);

/* Each touches one byte of every page. */
void write_each_page(void *data, size_t size);
void read_each_page(const void *data, size_t size);

#endif
