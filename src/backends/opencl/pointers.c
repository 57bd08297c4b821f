/* What the methods that give kernels an address have in common. */
#include "backends/opencl/backend.h"
#include "core/error.h"

cl_bitfield zcb_opencl_capabilities(const zcb_opencl *opencl, cl_device_info query)
{
    cl_bitfield capabilities;
    cl_int code =
        zcb_cl.clGetDeviceInfo(opencl->id, query, sizeof capabilities, &capabilities, NULL);
    return code == CL_SUCCESS ? capabilities : 0;
}

zcb_status zcb_opencl_take_address(const zcb_device *device, zcb_memory *memory, const char *call)
{
    memory->address = (uintptr_t)memory->cpu;
    if (memory->address % device->info.alignment)
        return ZCB_FAIL(ZCB_ERR_DRIVER, "%s gave %p, but the device needs a multiple of %u", call,
                        (void *)memory->cpu, (unsigned)device->info.alignment);
    return ZCB_OK;
}

zcb_status zcb_opencl_pass(const zcb_opencl *opencl, cl_kernel kernel, cl_uint index,
                           const zcb_memory *memory, uint64_t address)
{
    if (memory->handle)
        return ZCB_CL(clSetKernelArg, kernel, index, sizeof(cl_mem), &memory->handle);
    const void *pointer = (const void *)(uintptr_t)address;
    if (memory->state == &opencl->usm)
        return zcb_opencl_check("clSetKernelArgMemPointerINTEL",
                                opencl->usm.set_arg(kernel, index, pointer));
    return zcb_opencl_check("clSetKernelArgSVMPointer",
                            opencl->svm.set_arg(kernel, index, pointer));
}
