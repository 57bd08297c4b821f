#include <pthread.h>
#include <stdlib.h>

#include "tools/trace/opencl/agent.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void ocl_lock(void)
{
    pthread_mutex_lock(&lock);
}

void ocl_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void ocl_out_of_memory(void)
{
    trace_gap("The tracer ran out of memory and lost track of some OpenCL objects. "
              "Run the program again with more memory free.");
}

void *ocl_allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        ocl_out_of_memory();
    return memory;
}

void intercept_install(cl_icd_dispatch *table)
{
    if (!trace_is_wanted())
        return;
    pthread_atfork(ocl_lock, ocl_unlock, ocl_unlock);
    ocl_install_buffers(table);
    ocl_install_copies(table);
    ocl_install_devices(table);
    ocl_install_extensions(table);
    ocl_install_images(table);
    ocl_install_kernels(table);
    ocl_install_maps(table);
    ocl_install_memory(table);
    ocl_install_pointers(table);
    ocl_install_queues(table);
    ocl_install_transfers(table);
    ocl_install_waits(table);
    trace_attach(TRACE_OPENCL);
}

void intercept_uncovered(const char *path)
{
    if (trace_is_wanted())
        trace_gap("The program also reaches OpenCL through %s, and the tracer does not see those "
                  "calls. Make it use one OpenCL library, such as the system's libOpenCL.so.1.",
                  path);
}
