/* Programs and kernels, which wrap PoCL's. */
#ifndef STANDIN_PROGRAM_H
#define STANDIN_PROGRAM_H

#include "driver.h"

struct argument {
    bool is_set;
    size_t size;
    void *value;   /* NULL for local memory */
    cl_mem buffer; /* not held, as in OpenCL; the serial tells it from a later one at its address */
    uint64_t buffer_serial;
};

/* NOLINTBEGIN(bugprone-reserved-identifier): Khronos chose the tags. */
struct _cl_program {
    struct object object;
    cl_program real;
};

struct _cl_kernel {
    struct object object;
    cl_kernel real;
    cl_program program;
    char *name;
    cl_uint argument_count;
    struct argument *arguments;
};
/* NOLINTEND(bugprone-reserved-identifier) */

struct argument *arguments_copy(cl_kernel kernel);
void arguments_free(struct argument *arguments, cl_uint count);
cl_int argument_pass_to_pocl(cl_kernel kernel, cl_uint index, const struct argument *argument);

#endif
