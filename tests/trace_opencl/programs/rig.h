/* An ordinary OpenCL program's set-up, for the scenes that the tests trace. */
#ifndef TESTS_TRACE_OPENCL_RIG_H
#define TESTS_TRACE_OPENCL_RIG_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/trace_opencl/programs/sizes.h"

extern cl_platform_id platform;
extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue; /* in order, without profiling */
extern bool is_mended;

#define REQUIRE(condition)                                                                         \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), exit(1)))
#define CL(call) REQUIRE((call) == CL_SUCCESS)

/* The end of a call that waits for no event and gives none. */
#define NO_EVENTS 0, NULL, NULL

/* Tells the test that the call which it knows by this name is on the next line. */
#define MARK(name) printf("<%s> %d\n", name, __LINE__ + 1)

/* Adds 4 to each byte of its one argument. */
cl_kernel add_four(void);
void launch(cl_kernel kernel, cl_mem buffer, size_t size);

/* Keeps the queue busy for a tenth of a second or so. */
void launch_slow_kernel(cl_mem buffer);

cl_mem new_buffer(cl_mem_flags flags, size_t size, void *host);
unsigned char *map(cl_mem buffer, cl_map_flags flags, size_t offset, size_t size);
void unmap(cl_mem buffer, void *pointer);

/* Whole pages, each byte of which is `value`. */
unsigned char *filled(size_t size, int value);
bool all_are(const unsigned char *bytes, size_t size, int value);

/* Sets a function pointer to the platform's function of that name. */
#define LOOK_UP(pointer, name) look_up(&(pointer), name)
void look_up(void *pointer, const char *name);

typedef struct scene {
    const char *name;
    void (*play)(void);
} scene;

/* Each list ends in a scene with no name. */
extern const scene counting_scenes[];
extern const scene pointer_scenes[];
extern const scene hand_over_scenes[];
extern const scene unchanged_scenes[];
extern const scene story_scenes[];

#endif
