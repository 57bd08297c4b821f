/* What kind of memory lies behind a caller's pointer. */
#ifndef ZCB_OS_MAPPINGS_H
#define ZCB_OS_MAPPINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each kind is harder for a driver to import than the one before. */
typedef enum zcb_memory_kind {
    ZCB_MEMORY_OWN,       /* allocated by zcbuf or its driver */
    ZCB_MEMORY_ANONYMOUS, /* heap, stack, private anonymous pages */
    ZCB_MEMORY_FILE,      /* a file, or memory shared between processes */
    ZCB_MEMORY_DEVICE,    /* mapped from a kernel driver */
} zcb_memory_kind;

typedef struct zcb_mapping {
    zcb_memory_kind kind; /* the hardest in the range */
    bool writable;        /* all of it */
    bool writes_back;     /* some of it, to a file that may be on a disk */
    bool readable;        /* all of it; if not, `fault` is the first address that is not */
    uintptr_t fault;
    int error; /* an errno, if nothing could be found out for now */
} zcb_mapping;

zcb_mapping zcb_examine_mapping(const void *data, size_t size);

const char *zcb_memory_kind_name(zcb_memory_kind kind);

#endif
