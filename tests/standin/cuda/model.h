/* The machines that the stand-in can play. */
#ifndef STANDIN_CUDA_MODEL_H
#define STANDIN_CUDA_MODEL_H

#include <stdbool.h>
#include <stddef.h>

#define MAX_DEVICES 2
#define DEVICE_BYTES ((size_t)8 << 30)
#define MAX_BLOCK_THREADS 1024

typedef struct gpu_model {
    const char *name;
    int devices;
    int driver_version;
    int last_attribute; /* the highest that this driver version knows */
    int ptx_version;    /* the newest, as 10 * major + minor */
    int capability;     /* likewise */
    int multiprocessors;
    bool integrated;
    bool can_register;
    bool can_register_read_only;
    bool registered_at_host_address;
    bool concurrent_managed;
    bool imports_dma_bufs;
    bool host_page_tables; /* kernels reach pageable memory, and registering locks nothing */
} gpu_model;

extern const gpu_model *model;

/* Sets `model` from the environment. */
void model_select(void);

bool model_has_device(int ordinal);

#endif
