/* The drivers that are imitated. */
#ifndef STANDIN_MODELS_H
#define STANDIN_MODELS_H

#include <stdbool.h>

/* How a buffer's CPU view relates to the bytes that kernels see. */
enum sharing {
    SHARED,   /* the same bytes */
    SHADOWED, /* two copies, brought together at map and unmap */
    CACHED,   /* one RAM behind a CPU cache, with upkeep at map and unmap; each map moves */
    IMPORTED, /* one RAM behind a CPU cache, with upkeep around each flushed batch */
};

/* What CL_MEM_USE_HOST_PTR does. */
enum host_pointer_rule {
    COPIES_AT_CREATION,
    COPIES_AT_FIRST_USE,
    SHARES_WHOLE_LINES,
};

enum arm_import {
    IMPORT_ABSENT,
    IMPORT_COMPILED_OUT,
    IMPORT_1_0, /* imported memory is for kernels alone */
    IMPORT_1_1,
};

enum svm {
    SVM_ABSENT,
    SVM_COPIED,   /* coarse only, with a shadow; the CPU faults on it outside a map */
    SVM_COHERENT, /* coarse and fine, both shared */
};

enum trouble {
    NO_TROUBLE,
    CRASHES,
    HANGS,
};

struct vendor {
    const char *name;
    const char *platform_name;
    const char *icd_suffix;
    unsigned id;
    unsigned alignment_bits;
    bool unified_memory;
    enum host_pointer_rule host_pointer;
    enum sharing own_memory;
    bool refuses_own_memory_as_host_pointer;
    bool creates_nv_buffers;
    bool has_fragile_svm; /* to two calls at once, and to the release of a queued kernel */
};

struct model {
    const char *name;
    const struct vendor *vendor;
    unsigned version; /* 12 is OpenCL 1.2 */
    const char *version_text;
    const char *device_name;
    const char *driver_version;
    const char *extensions;
    enum arm_import import;
    bool arm_dma_buf;
    bool external_dma_buf;
    enum svm svm;
    enum trouble trouble;
};

/* NULL if there is none of that name. */
const struct model *model_named(const char *name);

#endif
