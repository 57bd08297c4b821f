/* Which library stands behind an OpenCL device, and what its failures mean. */
#include "backends/opencl/specialist.h"

#include <stdlib.h>
#include <string.h>

#include "backends/opencl/backend.h"
#include "core/specialist.h"

/* The place of clGetDeviceInfo in the table that cl_khr_icd defines. */
enum {
    GET_DEVICE_INFO_SLOT = 3
};

static bool has_dispatch_table(cl_device_id id)
{
    __typeof__(clGetPlatformInfo) *query =
        (__typeof__(clGetPlatformInfo) *)zcb_opencl_function("clGetPlatformInfo");
    cl_platform_id platform;
    size_t size;
    if (!query ||
        zcb_cl.clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL) ||
        query(platform, CL_PLATFORM_EXTENSIONS, 0, NULL, &size))
        return false;
    char *extensions = calloc(size + 1, 1);
    bool listed = extensions && !query(platform, CL_PLATFORM_EXTENSIONS, size, extensions, NULL) &&
                  strstr(extensions, "cl_khr_icd");
    free(extensions);
    return listed;
}

/* Behind a loader, each object starts with a pointer to the vendor's table of functions. The
 * table's own place is the surer sign, as the linker may have bound its entries to the loader. */
static bool name_file_behind_loader(cl_device_id id, zcb_driver_info *driver)
{
    if (!has_dispatch_table(id))
        return false;
    const void *const *table;
    memcpy(&table, id, sizeof table);
    return table && (zcb_name_driver_file(table, driver) ||
                     zcb_name_driver_file(table[GET_DEVICE_INFO_SLOT], driver));
}

static void identify(size_t index, const zcb_device_info *device, zcb_driver_info *driver)
{
    cl_device_id id;
    if (zcb_opencl_device_at(index, &id) == ZCB_OK && !name_file_behind_loader(id, driver))
        zcb_name_driver_file_of(zcb_opencl_function("clGetDeviceInfo"), driver);
    zcb_decode_mali_release(device->driver, driver);
}

static const char *driver_remedy(int driver_code)
{
    (void)driver_code;
    return "Install an OpenCL loader (ocl-icd-libopencl1) and the GPU's driver, or pocl-opencl-icd "
           "to run on the CPU. If both are there, check that OCL_ICD_VENDORS hides nothing, or "
           "name "
           "the vendor's library in ZCBUF_OPENCL_LIBRARY.";
}

#define WITHOUT_IMPORT                                                                             \
    " No argument mends that: get a newer libmali from the board's maker, or let zcb_alloc "       \
    "provide the memory and write straight into it."

static const char *arm_import_remedy(int driver_code)
{
    switch (driver_code) {
    case CL_OUT_OF_HOST_MEMORY:
        return "-6 need not mean that memory is short. On whole, resident pages it points to a "
               "build without host import, like those of r14 that still list it and give -64 for a "
               "named type." WITHOUT_IMPORT;
    case CL_INVALID_PROPERTY:
        return "-64 means that the driver does not know host memory as an import type. It was "
               "built without the feature, as some r14 builds are that still list it; with no "
               "properties they give -6." WITHOUT_IMPORT;
    case CL_INVALID_OPERATION:
        return "-59 on mapped pages means that the driver does not import host "
               "memory." WITHOUT_IMPORT;
    default:
        return NULL;
    }
}

#define WITHOUT_DMA_BUF                                                                            \
    " zcb_wrap_fd goes on to the other import, and then to the descriptor's mapping, which it "    \
    "shares or mirrors."

static const char *dma_buf_remedy(int driver_code)
{
    if (driver_code == CL_INVALID_PROPERTY)
        return "-64 means that the driver was built without this import, whatever it lists. Get a "
               "newer one from the board's maker." WITHOUT_DMA_BUF;
    return "The driver refused a dma-buf of scattered, cached pages, and dmesg may say why. A GPU "
           "with no IOMMU needs a contiguous heap, and one with 32-bit addresses a dma32 "
           "heap." WITHOUT_DMA_BUF;
}

static const char *method_remedy(const zcb_method_report *report)
{
    if (report->driver_code == CL_BUILD_PROGRAM_FAILURE ||
        report->driver_code == CL_COMPILER_NOT_AVAILABLE)
        return "The driver could not compile a four-line kernel. Check that its compiler is "
               "installed, and that its cache folder can be written.";
    if (strcmp(report->name, "opencl.arm_import") == 0)
        return arm_import_remedy(report->driver_code);
    if (strstr(report->name, "_dma_buf") && report->driver_code)
        return dma_buf_remedy(report->driver_code);
    return NULL;
}

const zcb_specialist zcb_opencl_specialist = {
    .backend = &zcb_opencl_backend,
    .check_installation = zcb_opencl_check_installation,
    .identify = identify,
    .driver_remedy = driver_remedy,
    .method_remedy = method_remedy,
};
