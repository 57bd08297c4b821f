/* Kernels compiled as C. describe.cmake writes these tables from each kernel file. */
#ifndef STANDIN_CUDA_KERNEL_H
#define STANDIN_CUDA_KERNEL_H

#include <stdbool.h>
#include <stddef.h>

typedef struct parameter {
    size_t offset; /* in the kernel's struct of arguments */
    size_t size;
    size_t target_alignment; /* of what it points to; 0 for a value */
    bool writes;
} parameter;

typedef struct kernel {
    const char *name;
    void (*run)(const void *arguments);
    size_t arguments_size;
    const parameter *parameters;
    size_t parameter_count;
    bool has_barriers;
} kernel;

typedef struct kernel_file {
    const kernel *kernels;
    size_t count;
    struct kernel_file *next;
} kernel_file;

/* Each file's constructor adds it. */
extern kernel_file *kernel_files;

typedef struct grid_pair {
    unsigned x;
    unsigned y;
} grid_pair;

typedef struct grid_place {
    grid_pair groups;
    grid_pair group_size;
    grid_pair group;
    grid_pair local;
} grid_place;

/* Where in the grid the running work-item is. */
extern _Thread_local grid_place here;

void grid_run(const kernel *code, const void *arguments, grid_pair groups, grid_pair group_size);
void grid_barrier(void);

#endif
