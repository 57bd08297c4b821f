#include "tools/trace/opencl/pointers.h"

#include "tools/trace/opencl/addresses.h"
#include "tools/trace/opencl/command.h"

/* `id` is NULL unless the call names a device. */
static void *end_allocation(ocl_command *command, cl_context context, cl_device_id id,
                            trace_memory memory, void *start, size_t size)
{
    if (ocl_returned(command, start ? CL_SUCCESS : CL_INVALID_VALUE)) {
        ocl_device device = id ? ocl_device_of(id) : ocl_first_device_of(context);
        bool migrates = memory == TRACE_MANAGED && device.is_discrete;
        if (migrates)
            trace_gap("%s gave memory that both sides use, on a device with memory of its own. "
                      "OpenCL does not tell when the driver moves such pages; host and device "
                      "memory, with explicit copies, can be counted.",
                      command->call.function);
        command->call.kind.device = device.number;
        ocl_add_allocation((ocl_allocation){start, size, memory, migrates});
    }
    command->call.kind.memory = (uint8_t)memory;
    ocl_end(command, TRACE_ALLOCATE, size);
    return start;
}

static void *allocate_svm(cl_context context, cl_svm_mem_flags flags, size_t size,
                          cl_uint alignment)
{
    trace_memory memory = flags & CL_MEM_SVM_FINE_GRAIN_BUFFER ? TRACE_MANAGED : TRACE_SVM_COARSE;
    ocl_command command;
    ocl_begin(&command, "clSVMAlloc", NULL);
    void *start = intercept_next.clSVMAlloc(context, flags, size, alignment);
    return end_allocation(&command, context, NULL, memory, start, size);
}

void *ocl_allocate_host_usm(ocl_host_usm_call *allocate, cl_context context,
                            const cl_ulong *properties, size_t size, cl_uint alignment,
                            cl_int *code)
{
    ocl_command command;
    ocl_begin(&command, "clHostMemAllocINTEL", NULL);
    void *start = allocate(context, properties, size, alignment, code);
    return end_allocation(&command, context, NULL, TRACE_PINNED, start, size);
}

void *ocl_allocate_usm(ocl_usm_call *allocate, const char *function, trace_memory memory,
                       cl_context context, cl_device_id id, const cl_ulong *properties, size_t size,
                       cl_uint alignment, cl_int *code)
{
    ocl_command command;
    ocl_begin(&command, function, NULL);
    void *start = allocate(context, id, properties, size, alignment, code);
    return end_allocation(&command, context, id, memory, start, size);
}

static void free_svm(cl_context context, void *pointer)
{
    ocl_forget_allocation(pointer, trace_now());
    intercept_next.clSVMFree(context, pointer);
}

/* A program that gives a function of its own calls clSVMFree from that. */
static cl_int free_svm_later(cl_command_queue queue, cl_uint count, void **pointers,
                             void(CL_CALLBACK *function)(cl_command_queue, cl_uint, void **,
                                                         void *),
                             void *data, OCL_EVENTS)
{
    uint64_t now = trace_now();
    cl_int code = intercept_next.clEnqueueSVMFree(queue, count, pointers, function, data,
                                                  wait_count, waits, event);
    for (cl_uint i = 0; code == CL_SUCCESS && !function && i < count; i++)
        ocl_forget_allocation(pointers[i], now);
    return code;
}

cl_int ocl_free_usm(ocl_free_usm_call *free_usm, cl_context context, void *pointer)
{
    uint64_t now = trace_now();
    cl_int code = free_usm(context, pointer);
    if (code == CL_SUCCESS)
        ocl_forget_allocation(pointer, now);
    return code;
}

cl_int ocl_copy_pointers(cl_api_clEnqueueSVMMemcpy copy, const char *function,
                         cl_command_queue queue, cl_bool blocking, void *target, const void *source,
                         size_t size, OCL_EVENTS)
{
    trace_memory from = ocl_memory_at(source, size);
    trace_memory to = ocl_memory_at(target, size);
    ocl_command command;
    ocl_begin_transfer(&command, function, queue, blocking, wait_count, waits, event);
    cl_int code = copy(queue, blocking, target, source, size, wait_count, waits, command.event);
    ocl_returned(&command, code);
    ocl_end_copy(&command, from, to, size);
    return code;
}

static cl_int copy_svm(cl_command_queue queue, cl_bool blocking, void *target, const void *source,
                       size_t size, OCL_EVENTS)
{
    return ocl_copy_pointers(intercept_next.clEnqueueSVMMemcpy, "clEnqueueSVMMemcpy", queue,
                             blocking, target, source, size, wait_count, waits, event);
}

/* Coarse SVM is on the device whenever it is not mapped, so only its trips to the host count. */
static cl_int end_migration(ocl_command *command, cl_int code, cl_uint count,
                            const void *const *pointers, const size_t *sizes,
                            cl_mem_migration_flags flags)
{
    bool to_host = flags & CL_MIGRATE_MEM_OBJECT_HOST;
    bool moves = ocl_returned(command, code) && !(flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
    command->call.kind.flags |= TRACE_ESTIMATED;
    size_t managed_bytes = 0;
    for (cl_uint i = 0; moves && i < count; i++) {
        ocl_allocation allocation = ocl_find_allocation(pointers[i]);
        size_t size = sizes && sizes[i] ? sizes[i] : allocation.size;
        if (allocation.migrates)
            managed_bytes += size;
        else if (allocation.memory == TRACE_SVM_COARSE && to_host)
            ocl_also_hand_over(command, TRACE_HAND_TO_HOST,
                               (trace_kind){.memory = TRACE_SVM_COARSE}, size);
    }
    ocl_end_hand_over(command, to_host ? TRACE_MIGRATE_TO_HOST : TRACE_MIGRATE_TO_DEVICE,
                      (trace_kind){.memory = managed_bytes ? TRACE_MANAGED : TRACE_NO_MEMORY},
                      managed_bytes);
    return code;
}

static cl_int migrate_svm(cl_command_queue queue, cl_uint count, const void **pointers,
                          const size_t *sizes, cl_mem_migration_flags flags, OCL_EVENTS)
{
    ocl_command command;
    ocl_begin_transfer(&command, "clEnqueueSVMMigrateMem", queue, CL_FALSE, 0, NULL, event);
    cl_int code = intercept_next.clEnqueueSVMMigrateMem(queue, count, pointers, sizes, flags,
                                                        wait_count, waits, command.event);
    return end_migration(&command, code, count, pointers, sizes, flags);
}

cl_int ocl_migrate_usm(ocl_migrate_usm_call *migrate, cl_command_queue queue, const void *pointer,
                       size_t size, cl_mem_migration_flags flags, OCL_EVENTS)
{
    ocl_command command;
    ocl_begin_transfer(&command, "clEnqueueMigrateMemINTEL", queue, CL_FALSE, 0, NULL, event);
    cl_int code = migrate(queue, pointer, size, flags, wait_count, waits, command.event);
    return end_migration(&command, code, 1, &pointer, &size, flags);
}

void ocl_install_pointers(cl_icd_dispatch *table)
{
    OCL_REPLACE(table, clSVMAlloc, allocate_svm);
    OCL_REPLACE(table, clSVMFree, free_svm);
    OCL_REPLACE(table, clEnqueueSVMFree, free_svm_later);
    OCL_REPLACE(table, clEnqueueSVMMemcpy, copy_svm);
    OCL_REPLACE(table, clEnqueueSVMMigrateMem, migrate_svm);
}
