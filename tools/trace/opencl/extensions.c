/* Functions that a program looks up, and those whose copies cannot be counted. */
#include <string.h>

#include "tools/trace/opencl/buffers.h"
#include "tools/trace/opencl/kernels.h"
#include "tools/trace/opencl/pointers.h"
#include "util/numbers.h"

static cl_int uncounted(const char *function, cl_int code)
{
    if (code == CL_SUCCESS)
        trace_gap("The program calls %s, and the tracer cannot count what that copies. The "
                  "driver's own profiler can show it.",
                  function);
    return code;
}

static void *uncounted_memory(const char *function, void *pointer)
{
    uncounted(function, pointer ? CL_SUCCESS : CL_INVALID_VALUE);
    return pointer;
}

/* A row has the result, the name, the parameters, and what a call comes to. In that, `next` is the
 * driver's function and `name` its name. */
/* clang-format off */
#define EXTENSIONS(X)                                                                              \
    X(cl_mem, clImportMemoryARM,                                                                   \
      (cl_context context, cl_mem_flags flags, const cl_import_properties_arm *properties,         \
       void *memory, size_t size, cl_int *code),                                                   \
      ocl_import_arm(next, context, flags, properties, memory, size, code))                        \
    X(cl_mem, clCreateBufferNV,                                                                    \
      (cl_context context, cl_mem_flags flags, cl_bitfield nv_flags, size_t size, void *host,      \
       cl_int *code),                                                                              \
      ocl_create_nv(next, context, flags, nv_flags, size, host, code))                             \
    X(cl_mem, clCreateBufferWithPropertiesINTEL,                                                   \
      (cl_context context, const cl_ulong *properties, cl_mem_flags flags, size_t size,            \
       void *host, cl_int *code),                                                                  \
      ocl_create_buffer(next, name, context, properties, flags, size, host, code))                 \
    X(cl_mem, clCreateImageWithPropertiesINTEL,                                                    \
      (cl_context context, const cl_ulong *properties, cl_mem_flags flags,                         \
       const cl_image_format *format, const cl_image_desc *shape, void *host, cl_int *code),       \
      ocl_create_image(next, name, context, properties, flags, format, shape, host, code))         \
    X(cl_command_queue, clCreateCommandQueueWithPropertiesKHR,                                     \
      (cl_context context, cl_device_id id, const cl_ulong *properties, cl_int *code),             \
      ocl_create_queue(next, context, id, properties, code))                                       \
    X(void *, clHostMemAllocINTEL,                                                                 \
      (cl_context context, const cl_ulong *properties, size_t size, cl_uint alignment,             \
       cl_int *code),                                                                              \
      ocl_allocate_host_usm(next, context, properties, size, alignment, code))                     \
    USM_ALLOCATION(X, clDeviceMemAllocINTEL, TRACE_DEVICE_MEMORY)                                  \
    USM_ALLOCATION(X, clSharedMemAllocINTEL, TRACE_MANAGED)                                        \
    X(cl_int, clMemFreeINTEL, (cl_context context, void *pointer),                                 \
      ocl_free_usm(next, context, pointer))                                                        \
    X(cl_int, clMemBlockingFreeINTEL, (cl_context context, void *pointer),                         \
      ocl_free_usm(next, context, pointer))                                                        \
    X(cl_int, clSetKernelArgMemPointerINTEL, (cl_kernel kernel, cl_uint index, const void *value), \
      ocl_set_pointer_argument(next, kernel, index, value))                                        \
    X(cl_int, clEnqueueMemcpyINTEL,                                                                \
      (cl_command_queue queue, cl_bool blocking, void *target, const void *source, size_t size,    \
       OCL_EVENTS),                                                                                \
      ocl_copy_pointers(next, name, queue, blocking, target, source, size, wait_count, waits,      \
                        event))                                                                    \
    X(cl_int, clEnqueueMigrateMemINTEL,                                                            \
      (cl_command_queue queue, const void *pointer, size_t size, cl_bitfield flags, OCL_EVENTS),   \
      ocl_migrate_usm(next, queue, pointer, size, flags, wait_count, waits, event))                \
    X(void *, clSVMAllocARM,                                                                       \
      (cl_context context, cl_bitfield flags, size_t size, cl_uint alignment),                     \
      uncounted_memory(name, next(context, flags, size, alignment)))                               \
    X(cl_int, clEnqueueCommandBufferKHR,                                                           \
      (cl_uint count, cl_command_queue *queues, void *commands, OCL_EVENTS),                       \
      uncounted(name, next(count, queues, commands, wait_count, waits, event)))                    \
    X(cl_int, clEnqueueMigrateMemObjectEXT,                                                        \
      (cl_command_queue queue, cl_uint count, const cl_mem *objects, cl_bitfield flags,            \
       OCL_EVENTS),                                                                                \
      uncounted(name, next(queue, count, objects, flags, wait_count, waits, event)))               \
    ACQUISITION(X, clEnqueueAcquireVA_APIMediaSurfacesINTEL)                                       \
    ACQUISITION(X, clEnqueueAcquireGrallocObjectsIMG)                                              \
    GLOBAL_VARIABLE(X, clEnqueueReadGlobalVariableINTEL)                                           \
    GLOBAL_VARIABLE(X, clEnqueueWriteGlobalVariableINTEL)                                          \
    HOST_PIPE(X, clEnqueueReadHostPipeINTEL)                                                       \
    HOST_PIPE(X, clEnqueueWriteHostPipeINTEL)

#define USM_ALLOCATION(X, function, memory)                                                        \
    X(void *, function,                                                                            \
      (cl_context context, cl_device_id id, const cl_ulong *properties, size_t size,               \
       cl_uint alignment, cl_int *code),                                                           \
      ocl_allocate_usm(next, name, memory, context, id, properties, size, alignment, code))

#define ACQUISITION(X, function)                                                                   \
    X(cl_int, function,                                                                            \
      (cl_command_queue queue, cl_uint count, const cl_mem *objects, OCL_EVENTS),                  \
      uncounted(name, next(queue, count, objects, wait_count, waits, event)))

#define GLOBAL_VARIABLE(X, function)                                                               \
    X(cl_int, function,                                                                            \
      (cl_command_queue queue, cl_program program, const char *symbol, cl_bool blocking,           \
       size_t size, size_t offset, void *pointer, OCL_EVENTS),                                     \
      uncounted(name, next(queue, program, symbol, blocking, size, offset, pointer, wait_count,    \
                           waits, event)))

#define HOST_PIPE(X, function)                                                                     \
    X(cl_int, function,                                                                            \
      (cl_command_queue queue, cl_program program, const char *symbol, cl_bool blocking,           \
       void *pointer, size_t size, OCL_EVENTS),                                                    \
      uncounted(name, next(queue, program, symbol, blocking, pointer, size, wait_count, waits,     \
                           event)))
/* clang-format on */

/* Each platform has a function of its own under one name, and so gets a wrapper of its own. */
enum {
    DRIVERS = 4
};

typedef void any_function(void);

typedef struct extension {
    const char *name;
    any_function *wrappers[DRIVERS];
    any_function *found[DRIVERS];
} extension;

/* NOLINTBEGIN(bugprone-macro-parentheses): types and parameter lists */
#define WRAPPER(driver, result, function, parameters, outcome)                                     \
    static result function##_##driver parameters                                                   \
    {                                                                                              \
        __attribute__((unused)) const char *name = function##_row.name;                            \
        result(*next) parameters = (result(*) parameters)function##_row.found[driver];             \
        return outcome;                                                                            \
    }

#define DEFINE(result, function, parameters, outcome)                                              \
    static extension function##_row;                                                               \
    WRAPPER(0, result, function, parameters, outcome)                                              \
    WRAPPER(1, result, function, parameters, outcome)                                              \
    WRAPPER(2, result, function, parameters, outcome)                                              \
    WRAPPER(3, result, function, parameters, outcome)                                              \
    static extension function##_row = {                                                            \
        .name = #function,                                                                         \
        .wrappers = {(any_function *)function##_0, (any_function *)function##_1,                   \
                     (any_function *)function##_2, (any_function *)function##_3}};

#define ADDRESS(result, function, parameters, outcome) &function##_row,
/* NOLINTEND(bugprone-macro-parentheses) */

EXTENSIONS(DEFINE)

static any_function *wrap(extension *row, any_function *found)
{
    size_t i = 0;
    ocl_lock();
    while (i < DRIVERS && row->found[i] && row->found[i] != found && row->wrappers[i] != found)
        i++;
    if (i < DRIVERS && !row->found[i])
        row->found[i] = found;
    ocl_unlock();
    if (i < DRIVERS)
        return row->wrappers[i];
    trace_gap("More than %d OpenCL drivers have %s, and the tracer follows only so many. Hide "
              "the others with OCL_ICD_VENDORS.",
              DRIVERS, row->name);
    return found;
}

void *intercept_extension(cl_platform_id platform, const char *name, void *found)
{
    static extension *const rows[] = {EXTENSIONS(ADDRESS)};
    (void)platform;
    for (size_t i = 0; found && trace_is_wanted() && i < ZCB_COUNT(rows); i++) {
        if (strcmp(name, rows[i]->name) != 0)
            continue;
        any_function *function;
        memcpy(&function, &found, sizeof function);
        function = wrap(rows[i], function);
        memcpy(&found, &function, sizeof found);
    }
    return found;
}

static cl_int acquire_gl(cl_command_queue queue, cl_uint count, const cl_mem *objects, OCL_EVENTS)
{
    return uncounted(
        "clEnqueueAcquireGLObjects",
        intercept_next.clEnqueueAcquireGLObjects(queue, count, objects, wait_count, waits, event));
}

static cl_int acquire_egl(cl_command_queue queue, cl_uint count, const cl_mem *objects, OCL_EVENTS)
{
    return uncounted("clEnqueueAcquireEGLObjectsKHR",
                     intercept_next.clEnqueueAcquireEGLObjectsKHR(queue, count, objects, wait_count,
                                                                  waits, event));
}

void ocl_install_extensions(cl_icd_dispatch *table)
{
    OCL_REPLACE(table, clEnqueueAcquireGLObjects, acquire_gl);
    OCL_REPLACE(table, clEnqueueAcquireEGLObjectsKHR, acquire_egl);
}
