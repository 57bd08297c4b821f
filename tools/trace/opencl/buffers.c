#include "tools/trace/opencl/buffers.h"

#include "tools/trace/opencl/addresses.h"

enum {
    LOCATION_HOST_NV = 1 << 0,
    PINNED_NV = 1 << 1,
    FORCE_HOST_MEMORY_INTEL = 1 << 20,
    /* Qualcomm's and Vivante's: the host pointer is a descriptor or a physical address. */
    NOT_A_POINTER = 1 << 29,
    MEM_FLAGS_INTEL = 0x10001,
    DEVICE_HANDLE_LIST = 0x2051,
    FIRST_EXTERNAL_HANDLE = 0x2060,
    LAST_EXTERNAL_HANDLE = 0x2067
};

/* Adds the flags that Intel's extension takes among the properties. */
static bool names_external_memory(const cl_mem_properties *properties, cl_mem_flags *flags)
{
    while (properties && properties[0]) {
        if (properties[0] >= FIRST_EXTERNAL_HANDLE && properties[0] <= LAST_EXTERNAL_HANDLE)
            return true;
        if (properties[0] == MEM_FLAGS_INTEL)
            *flags |= properties[1];
        if (properties[0] == DEVICE_HANDLE_LIST)
            while (properties[1])
                properties++;
        properties += 2;
    }
    return false;
}

static trace_memory memory_for(cl_mem_flags flags, const void *host)
{
    if (flags & (FORCE_HOST_MEMORY_INTEL | NOT_A_POINTER))
        return TRACE_NO_MEMORY;
    if (!(flags & CL_MEM_USE_HOST_PTR))
        return flags & CL_MEM_ALLOC_HOST_PTR ? TRACE_ALLOC_HOST_PTR : TRACE_DEVICE_MEMORY;
    /* A buffer over SVM is that same storage. */
    trace_memory under = ocl_find_allocation(host).memory;
    if (under == TRACE_PAGEABLE || under == TRACE_PINNED)
        return TRACE_USE_HOST_PTR;
    return under == TRACE_MANAGED ? TRACE_NO_MEMORY : under;
}

static void begin(ocl_creation *creation, const char *function)
{
    const ocl_memory *memory = &creation->memory;
    bool is_untouched = memory->host && trace_is_untouched(memory->host, memory->size);
    creation->host_span = memory->size;
    ocl_begin(&creation->command, function, NULL);
    creation->command.call.kind.flags = is_untouched ? TRACE_UNTOUCHED : 0;
}

void ocl_begin_creation(ocl_creation *creation, const char *function, cl_context context,
                        const cl_mem_properties *properties, cl_mem_flags flags, size_t size,
                        const void *host)
{
    bool is_external = names_external_memory(properties, &flags);
    trace_memory memory = is_external ? TRACE_NO_MEMORY : memory_for(flags, host);
    *creation = (ocl_creation){
        .context = context,
        .memory = {.storage.kind.memory = (uint8_t)memory,
                   .flags = flags,
                   .size = size,
                   .host = memory == TRACE_USE_HOST_PTR ? host : NULL},
        .contents = flags & CL_MEM_COPY_HOST_PTR ? host : NULL,
        .is_import = is_external || flags & CL_MEM_USE_HOST_PTR,
    };
    begin(creation, function);
}

static void record_contents(const ocl_creation *creation)
{
    trace_call call = creation->command.call;
    trace_memory source = ocl_memory_at(creation->contents, creation->host_span);
    call.kind.action = source == TRACE_DEVICE_MEMORY ? TRACE_COPY_ON_DEVICE : TRACE_COPY_TO_DEVICE;
    call.kind.memory = (uint8_t)source;
    call.kind.flags = TRACE_AT_CREATION;
    call.bytes = creation->memory.size;
    call.copy_ns = call.end_ns - call.begin_ns;
    trace_record(&call);
}

cl_mem ocl_end_creation(ocl_creation *creation, cl_mem handle)
{
    ocl_command *command = &creation->command;
    ocl_memory *memory = &creation->memory;
    ocl_returned(command, handle ? CL_SUCCESS : CL_INVALID_VALUE);
    if (handle)
        command->call.kind.device = ocl_first_device_of(creation->context).number;
    if (handle && memory->flags & (FORCE_HOST_MEMORY_INTEL | NOT_A_POINTER))
        trace_gap("%s was given a vendor's flag for host memory. The tracer cannot test whether "
                  "the driver copies such memory; the vendor's own profiler can.",
                  command->call.function);
    if (handle && creation->contents) {
        record_contents(creation);
        /* The time has gone to the copy. */
        command->call.begin_ns = command->call.end_ns;
    }

    command->call.kind.memory = memory->storage.kind.memory;
    if (memory->host)
        trace_describe_range(&command->call.kind, memory->host, creation->host_span);
    memory->handle = handle;
    memory->storage = (ocl_storage){.kind = command->call.kind, .size = memory->size};
    ocl_end(command, creation->is_import ? TRACE_IMPORT : TRACE_ALLOCATE, memory->size);
    if (handle)
        ocl_add_memory(memory, NULL);
    return handle;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *code)
{
    ocl_creation creation;
    ocl_begin_creation(&creation, "clCreateBuffer", context, NULL, flags, size, host);
    return ocl_end_creation(&creation,
                            intercept_next.clCreateBuffer(context, flags, size, host, code));
}

cl_mem ocl_create_buffer(cl_api_clCreateBufferWithProperties create, const char *function,
                         cl_context context, const cl_mem_properties *properties,
                         cl_mem_flags flags, size_t size, void *host, cl_int *code)
{
    ocl_creation creation;
    ocl_begin_creation(&creation, function, context, properties, flags, size, host);
    return ocl_end_creation(&creation, create(context, properties, flags, size, host, code));
}

static cl_mem create_with_properties(cl_context context, const cl_mem_properties *properties,
                                     cl_mem_flags flags, size_t size, void *host, cl_int *code)
{
    return ocl_create_buffer(intercept_next.clCreateBufferWithProperties,
                             "clCreateBufferWithProperties", context, properties, flags, size, host,
                             code);
}

cl_mem ocl_create_nv(ocl_create_nv_call *create, cl_context context, cl_mem_flags flags,
                     cl_bitfield nv_flags, size_t size, void *host, cl_int *code)
{
    ocl_creation creation;
    ocl_begin_creation(&creation, "clCreateBufferNV", context, NULL, flags, size, host);
    if (nv_flags & LOCATION_HOST_NV)
        creation.memory.storage.kind.memory = TRACE_NV_HOST;
    else if (nv_flags & PINNED_NV && !creation.is_import)
        creation.memory.storage.kind.memory = TRACE_ALLOC_HOST_PTR;
    return ocl_end_creation(&creation, create(context, flags, nv_flags, size, host, code));
}

static bool imports_host_memory(const cl_import_properties_arm *properties)
{
    for (; properties && properties[0]; properties += 2)
        if (properties[0] == CL_IMPORT_TYPE_ARM)
            return properties[1] == CL_IMPORT_TYPE_HOST_ARM;
    return true;
}

cl_mem ocl_import_arm(ocl_import_arm_call *import, cl_context context, cl_mem_flags flags,
                      const cl_import_properties_arm *properties, void *memory, size_t size,
                      cl_int *code)
{
    ocl_creation creation = {
        .context = context,
        .memory = {.storage.kind.memory = TRACE_ARM_IMPORT,
                   .size = size,
                   .host = imports_host_memory(properties) ? memory : NULL},
        .is_import = true,
    };
    begin(&creation, "clImportMemoryARM");
    cl_mem handle = import(context, flags, properties, memory, size, code);
    if (handle && size == CL_IMPORT_MEMORY_WHOLE_ALLOCATION_ARM)
        intercept_next.clGetMemObjectInfo(handle, CL_MEM_SIZE, sizeof size, &creation.memory.size,
                                          NULL);
    return ocl_end_creation(&creation, handle);
}

static cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                                const void *info, cl_int *code)
{
    cl_mem handle = intercept_next.clCreateSubBuffer(parent, flags, type, info, code);
    if (handle && type == CL_BUFFER_CREATE_TYPE_REGION) {
        const cl_buffer_region *region = info;
        ocl_memory memory = ocl_find_memory(parent);
        memory.handle = handle;
        memory.size = region->size;
        memory.host = memory.host ? memory.host + region->origin : NULL;
        ocl_add_memory(&memory, parent);
    }
    return handle;
}

void ocl_install_buffers(cl_icd_dispatch *table)
{
    OCL_REPLACE(table, clCreateBuffer, create_buffer);
    OCL_REPLACE(table, clCreateBufferWithProperties, create_with_properties);
    OCL_REPLACE(table, clCreateSubBuffer, create_sub_buffer);
}
