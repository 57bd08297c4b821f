/* What the tests of the stand-in's rules share. They call OpenCL directly, without zcbuf. */
#ifndef STANDIN_RULES_RIG_H
#define STANDIN_RULES_RIG_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "standin_opencl.h"

#define OK(call) assert_int_equal((call), CL_SUCCESS)
#define MAP_BOTH (CL_MAP_READ | CL_MAP_WRITE)
#define MIB ((size_t)1 << 20)
#define SMALL ((size_t)4096)

/* A test, and the models that it is about: names or starts of names, each followed by a space. */
struct rule {
    struct CMUnitTest test;
    const char *models;
};
#define RULE(function, models)                                                                     \
    {                                                                                              \
        cmocka_unit_test_teardown(function, tidy_up), models                                       \
    }
#define WORKING "mali intel vivante shadow discrete "

extern const struct rule dma_buf_rules[], import_rules[], ordering_rules[], process_rules[],
    program_rules[], protocol_rules[], sharing_rules[];

extern struct rig {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_kernel copy_plus_one; /* dst[i] = src[i] + 1 */
    cl_kernel probe;         /* dst[i] = ~src[i], under the name of the library's proof */
    standin_opencl_count_fn count;
    standin_opencl_fail_fn inject;
    standin_opencl_take_violations_fn take_violations;
} rig;

bool model_among(const char *models);
void rig_find_device(void);
void rig_open(void);
void rig_close(void);

/* Releases what `keep` and `new_pages` were given, and fails on a violation that was not expected.
 */
int tidy_up(void **state);
cl_mem keep(cl_mem buffer);
unsigned char *new_pages(size_t size);

cl_mem new_buffer(cl_mem_flags flags, size_t size, void *host);
unsigned char *map(cl_mem buffer, cl_map_flags flags, size_t size);
void unmap(cl_mem buffer, void *pointer);
void launch_on(cl_command_queue queue, cl_kernel kernel, cl_mem src, cl_mem dst, cl_event after,
               cl_event *event);
void run(cl_kernel kernel, cl_mem src, cl_mem dst);
unsigned char first_device_byte(cl_mem buffer);
void expect_violation(const char *words);

/* The part of a process test that runs in a process of its own. Returns its exit status. */
int act_out(const char *scene);

#endif
