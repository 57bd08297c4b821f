/* Every module, whatever its bytes, holds one kernel: gray(const uchar *rgb, uchar *gray). */
#include <string.h>

#include "driver.h"

typedef struct kernel {
    void *arguments[2];
    uint32_t group_size;
} kernel;

static ze_result_t create_module(ze_context_handle_t context, ze_device_handle_t device,
                                 const ze_module_desc_t *desc, ze_module_handle_t *module,
                                 ze_module_build_log_handle_t *log)
{
    *module = new_object(1);
    if (log)
        *log = NULL;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_module(ze_module_handle_t module)
{
    free(module);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create(ze_module_handle_t module, const ze_kernel_desc_t *desc,
                          ze_kernel_handle_t *handle)
{
    if (strcmp(desc->pKernelName, "gray") != 0)
        return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
    kernel *made = new_object(sizeof *made);
    made->group_size = 1;
    *handle = (ze_kernel_handle_t)made;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy(ze_kernel_handle_t handle)
{
    free(handle);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t set_group_size(ze_kernel_handle_t handle, uint32_t x, uint32_t y, uint32_t z)
{
    if (!x || y != 1 || z != 1)
        return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
    ((kernel *)handle)->group_size = x;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t set_argument(ze_kernel_handle_t handle, uint32_t index, size_t size,
                                const void *value)
{
    if (index >= 2)
        return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX;
    if (size != sizeof(void *))
        return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
    ((kernel *)handle)->arguments[index] = value ? *(void *const *)value : NULL;
    return ZE_RESULT_SUCCESS;
}

ze_result_t prepare_launch(ze_kernel_handle_t handle, const ze_group_count_t *groups, launch *out)
{
    const kernel *gray = (const kernel *)handle;
    size_t pixels = (size_t)groups->groupCountX * gray->group_size;
    *out = (launch){device_view(gray->arguments[0], 3 * pixels, false),
                    device_view(gray->arguments[1], pixels, false), pixels};
    return out->rgb && out->gray ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

void run_launch(const launch *work)
{
    for (size_t i = 0; i < work->pixels; i++) {
        const unsigned char *rgb = work->rgb + 3 * i;
        work->gray[i] = (unsigned char)((77 * rgb[0] + 150 * rgb[1] + 29 * rgb[2]) >> 8);
    }
}

TABLE(Module, ze_module_dditable_t, .pfnCreate = create_module, .pfnDestroy = destroy_module)
TABLE(Kernel, ze_kernel_dditable_t, .pfnCreate = create, .pfnDestroy = destroy,
      .pfnSetGroupSize = set_group_size, .pfnSetArgumentValue = set_argument)
