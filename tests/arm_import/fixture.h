/* OpenCL by dlopen, with one context and kernels on words. */
#ifndef TESTS_ARM_IMPORT_FIXTURE_H
#define TESTS_ARM_IMPORT_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tools/intercept/intercept.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define PROPERTIES(...) ((const cl_import_properties_arm[]){__VA_ARGS__, 0})
#define SUCCEEDS(call) assert_int_equal(call, CL_SUCCESS)
#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
    WORDS = 32768, /* two of the largest pages */
    BYTES = WORDS * sizeof(cl_uint),
    ROUNDS = 8
};

typedef __typeof__(&clImportMemoryARM) import_function;

extern cl_icd_dispatch cl;
extern import_function import;
extern void *library;
extern cl_platform_id platform;
extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;

/* How imports are expected to be made: "native", "shared" or "mirrored". */
bool imports_are(const char *way);

/* For a fault of the driver's own. */
void skip_on(const char *runtime);

typedef struct frame {
    cl_uint *words;
    cl_mem buffer;
} frame;

cl_uint *new_pages(void);
frame new_frame(cl_mem_flags flags);
void free_frame(frame memory);

/* The code of an import, which is released at once. */
cl_int outcome(cl_mem_flags flags, const cl_import_properties_arm *properties, void *memory,
               size_t size);

/* Each word becomes its index plus `base`. */
void fill(cl_uint *words, size_t count, cl_uint base);
bool holds(const cl_uint *words, size_t count, cl_uint base);

/* to[i] = from[i] + 1 */
cl_kernel new_kernel(cl_mem from, cl_mem to);
cl_kernel new_named_kernel(const char *name);

/* Queues that for `count` words, after `wait` unless it is NULL. */
cl_event add_one(cl_command_queue on, cl_mem from, cl_mem to, size_t count, cl_event wait);
void wait_and_release(cl_event event);

/* Each gives the number of failures. */
int test_interface(void);
int test_data(void);
int test_dma_bufs(void);

#endif
