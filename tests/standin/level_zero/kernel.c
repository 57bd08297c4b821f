/* Modules and kernels. A module's bytes are not run: kernels are compiled in, and found by name. */
#include <string.h>

#include "engine.h"

enum {
    SPIRV_MAGIC = 0x07230203,
    LARGEST_GROUP = 256,
};

kernel_file *kernel_files;

typedef struct instance {
    object header;
    const kernel *code;
    uint32_t group_size;
    unsigned arguments_set; /* a bit for each */
    unsigned char arguments[ARGUMENT_BYTES];
} instance;

static ze_result_t create_module(ze_context_handle_t context, ze_device_handle_t device,
                                 const ze_module_desc_t *desc, ze_module_handle_t *module,
                                 ze_module_build_log_handle_t *log)
{
    ENTER(zeModuleCreate);
    TRY(object_check(context, CONTEXT));
    uint32_t magic = SPIRV_MAGIC;
    if (desc->format == ZE_MODULE_FORMAT_IL_SPIRV &&
        (desc->inputSize % sizeof magic || memcmp(desc->pInputModule, &magic, sizeof magic) != 0))
        return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
    *module = object_create(MODULE, sizeof(object), context);
    if (log)
        *log = NULL;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_module(ze_module_handle_t module)
{
    ENTER(zeModuleDestroy);
    return object_destroy(module, MODULE);
}

static const kernel *code_named(const char *name)
{
    for (const kernel_file *file = kernel_files; file; file = file->next) {
        for (const kernel *code = file->kernels; code < file->kernels + file->count; code++) {
            if (strcmp(code->name, name) == 0)
                return code;
        }
    }
    return NULL;
}

static ze_result_t create(ze_module_handle_t module, const ze_kernel_desc_t *desc,
                          ze_kernel_handle_t *handle)
{
    ENTER(zeKernelCreate);
    TRY(object_check(module, MODULE));
    const kernel *code = code_named(desc->pKernelName);
    if (!code)
        return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
    if (code->arguments_size > ARGUMENT_BYTES)
        fail("a kernel has too many arguments");
    instance *made = object_create(KERNEL, sizeof *made, module);
    made->code = code;
    *handle = (ze_kernel_handle_t)made;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy(ze_kernel_handle_t handle)
{
    ENTER(zeKernelDestroy);
    return object_destroy(handle, KERNEL);
}

static ze_result_t suggest_group_size(ze_kernel_handle_t handle, uint32_t items_x, uint32_t items_y,
                                      uint32_t items_z, uint32_t *x, uint32_t *y, uint32_t *z)
{
    ENTER(zeKernelSuggestGroupSize);
    TRY(object_check(handle, KERNEL));
    for (*x = LARGEST_GROUP; items_x % *x;)
        *x /= 2;
    *y = *z = 1;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t set_group_size(ze_kernel_handle_t handle, uint32_t x, uint32_t y, uint32_t z)
{
    ENTER_WITH(zeKernelSetGroupSize, handle);
    TRY(object_check(handle, KERNEL));
    if (!x || x > LARGEST_GROUP || y != 1 || z != 1)
        return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
    ((instance *)handle)->group_size = x;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t set_argument(ze_kernel_handle_t handle, uint32_t index, size_t size,
                                const void *value)
{
    ENTER_WITH(zeKernelSetArgumentValue, handle);
    TRY(object_check(handle, KERNEL));
    instance *self = (instance *)handle;
    if (index >= self->code->parameter_count)
        return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX;
    if (size != self->code->parameters[index].size || !value)
        return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
    memcpy(self->arguments + self->code->parameters[index].offset, value, size);
    self->arguments_set |= 1U << index;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t add_operand(command *step, const parameter *pointer)
{
    unsigned char *address;
    memcpy(&address, step->arguments + pointer->offset, sizeof address);
    if ((uintptr_t)address % pointer->target_alignment)
        return violation("%s is given a misaligned pointer", step->code->name);
    if (step->operand_count == MOST_OPERANDS)
        fail("a kernel has too many pointers");
    step->operands[step->operand_count++] = (operand){
        .area = {address, 0, 1, 1}, .written = pointer->writes, .argument = pointer->offset};
    return ZE_RESULT_SUCCESS;
}

ze_result_t prepare_launch(ze_kernel_handle_t handle, const ze_group_count_t *groups,
                           const list *on, command *step)
{
    TRY(object_check(on, LIST));
    TRY(object_check_beside(handle, KERNEL, on));
    const instance *self = (const instance *)handle;
    const kernel *code = self->code;
    if (on->commands.ordinal != model->compute_group)
        return violation("%s is launched in a queue group that only copies", code->name);
    if (!self->group_size || self->arguments_set != (1U << code->parameter_count) - 1)
        return violation("%s lacks its group size or an argument", code->name);
    if (groups->groupCountY != 1 || groups->groupCountZ != 1)
        return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    step->code = code;
    step->grid = (grid_place){{groups->groupCountX, 1}, {self->group_size, 1}, {0, 0}, {0, 0}};
    memcpy(step->arguments, self->arguments, sizeof step->arguments);
    for (size_t i = 0; i < code->parameter_count; i++) {
        if (code->parameters[i].target_alignment)
            TRY(add_operand(step, &code->parameters[i]));
    }
    return ZE_RESULT_SUCCESS;
}

TABLE(Module, ze_module_dditable_t, .pfnCreate = create_module, .pfnDestroy = destroy_module)
TABLE(Kernel, ze_kernel_dditable_t, .pfnCreate = create, .pfnDestroy = destroy,
      .pfnSuggestGroupSize = suggest_group_size, .pfnSetGroupSize = set_group_size,
      .pfnSetArgumentValue = set_argument)
