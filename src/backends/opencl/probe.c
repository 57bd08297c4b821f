/* The proof's kernel. Its vectors are the widest that every device has. On memory that is
 * less aligned than the device asks they could crash it, so there it goes byte by byte. */
#include "backends/opencl/backend.h"
#include "core/error.h"
#include "util/numbers.h"

enum {
    LARGEST_GROUP = 256,
    GROUPS_PER_UNIT = 4
};

/* A GPU wants neighbouring work-items on neighbouring vectors, and a CPU each item on one run. */
static const char *source =
    "#ifdef UNALIGNED\n"
    "typedef uchar item;\n"
    "#else\n"
    "typedef uint16 item;\n"
    "#endif\n"
    "__kernel void zcb_probe(__global const item *from, __global item *to, uint count)\n"
    "{\n"
    "#ifdef IN_RUNS\n"
    "    size_t run = (count + get_global_size(0) - 1) / get_global_size(0);\n"
    "    size_t first = get_global_id(0) * run;\n"
    "    for (size_t i = first; i < first + run && i < count; i++)\n"
    "#else\n"
    "    for (size_t i = get_global_id(0); i < count; i += get_global_size(0))\n"
    "#endif\n"
    "        to[i] = ~from[i];\n"
    "}\n";

/* One grid that fills the device serves all trials, because some drivers compile anew for each. */
static zcb_status choose_grid(const zcb_opencl *opencl, zcb_opencl_prober *prober, cl_kernel kernel)
{
    size_t limit;
    cl_uint units;
    ZCB_TRY(ZCB_CL(clGetKernelWorkGroupInfo, kernel, opencl->id, CL_KERNEL_WORK_GROUP_SIZE,
                   sizeof limit, &limit, NULL));
    ZCB_TRY(ZCB_CL(clGetDeviceInfo, opencl->id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units,
                   NULL));
    prober->group = zcb_min(limit, LARGEST_GROUP);
    prober->threads = prober->group * GROUPS_PER_UNIT * zcb_max(units, 1);
    return ZCB_OK;
}

static zcb_status make_kernel(const zcb_opencl *opencl, zcb_opencl_prober *prober, cl_kernel *made)
{
    cl_int code;
    cl_kernel kernel = zcb_cl.clCreateKernel(prober->program, "zcb_probe", &code);
    ZCB_TRY(zcb_opencl_check("clCreateKernel", code));
    zcb_status status = choose_grid(opencl, prober, kernel);
    if (status == ZCB_OK)
        *made = kernel;
    else
        zcb_cl.clReleaseKernel(kernel);
    return status;
}

static zcb_status build(const zcb_device *device, bool unaligned, zcb_opencl_prober *prober)
{
    const zcb_opencl *opencl = zcb_opencl_of(device);
    char options[32] = "";
    zcb_append(options, sizeof options, "%s%s",
               device->info.kind == ZCB_DEVICE_CPU ? "-DIN_RUNS" : "",
               unaligned ? " -DUNALIGNED" : "");
    cl_int code;
    cl_program program = zcb_cl.clCreateProgramWithSource(opencl->context, 1, &source, NULL, &code);
    ZCB_TRY(zcb_opencl_check("clCreateProgramWithSource", code));
    zcb_status status = ZCB_CL(clBuildProgram, program, 1, &opencl->id, options, NULL, NULL);
    if (status == ZCB_OK)
        prober->program = program;
    else
        zcb_cl.clReleaseProgram(program);
    return status;
}

zcb_status zcb_opencl_probe(zcb_queue *queue, const zcb_memory *from, const zcb_memory *to,
                            size_t size)
{
    zcb_opencl *opencl = zcb_opencl_of(queue->device);
    bool unaligned =
        (uintptr_t)from->cpu % zcb_min(queue->device->info.alignment, zcb_page_size()) != 0;
    zcb_opencl_prober *prober = &opencl->probers[unaligned];
    if (!prober->program)
        ZCB_TRY(build(queue->device, unaligned, prober));
    /* NVIDIA's driver refuses to launch a kernel whose argument went from a pointer to a cl_mem. */
    cl_kernel *kernel = &prober->kernels[(from->handle ? 0 : 1) + (to->handle ? 0 : 2)];
    if (!*kernel)
        ZCB_TRY(make_kernel(opencl, prober, kernel));
    cl_uint count = (cl_uint)(unaligned ? size : size / sizeof(cl_uint16));
    ZCB_TRY(zcb_opencl_pass(opencl, *kernel, 0, from, from->address));
    ZCB_TRY(zcb_opencl_pass(opencl, *kernel, 1, to, to->address));
    ZCB_TRY(ZCB_CL(clSetKernelArg, *kernel, 2, sizeof count, &count));
    return ZCB_CL(clEnqueueNDRangeKernel, queue->native, *kernel, 1, NULL, &prober->threads,
                  &prober->group, 0, NULL, NULL);
}
