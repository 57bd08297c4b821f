/* PTX is not run. Its entry names pick one of the kernel files that were compiled in as C. */
#include "module.h"

#include "call.h"
#include "model.h"
#include "queue.h"
#include "violation.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct loaded_module {
    object header;
    size_t count;
    const kernel *functions[]; /* a CUfunction is the address of one */
} loaded_module;

/* What follows the next directive of this name, or NULL. */
static const char *after(const char *ptx, const char *directive)
{
    const char *found = strstr(ptx, directive);
    if (!found)
        return NULL;
    found += strlen(directive);
    return found + strspn(found, " \t\n");
}

static bool has_entry(const char *ptx, const char *name)
{
    size_t length = strlen(name);
    while ((ptx = after(ptx, ".entry")))
        if (strncmp(ptx, name, length) == 0 && (ptx[length] == '(' || isspace(ptx[length])))
            return true;
    return false;
}

static const kernel_file *file_for(const char *ptx)
{
    const kernel_file *best = NULL;
    for (const kernel_file *each = kernel_files; each; each = each->next) {
        size_t present = 0;
        while (present < each->count && has_entry(ptx, each->kernels[present].name))
            present++;
        if (present == each->count && (!best || each->count > best->count))
            best = each;
    }
    return best;
}

static bool model_compiles(const char *ptx)
{
    const char *version = after(ptx, ".version");
    const char *target = after(ptx, ".target");
    if (!version || !target || strncmp(target, "sm_", 3) != 0)
        return false;
    char *rest;
    long major = strtol(version, &rest, 10);
    return *rest == '.' && major * 10 + strtol(rest + 1, NULL, 10) <= model->ptx_version &&
           strtol(target + 3, NULL, 10) <= model->capability;
}

static CUresult load(CUmodule *handle, const char *ptx)
{
    REQUIRE(handle && ptx, CUDA_ERROR_INVALID_VALUE);
    const kernel_file *file = file_for(ptx);
    if (!file)
        return violation(CUDA_ERROR_INVALID_PTX, "this module's kernels are not compiled in");
    /* The library ships its PTX. Programs get theirs from the nvcc at hand, which on a real board
     * would suit that board. */
    REQUIRE(!has_entry(ptx, "zcb_probe") || model_compiles(ptx), CUDA_ERROR_INVALID_PTX);

    loaded_module *loaded = must_allocate(sizeof *loaded + file->count * sizeof(kernel *));
    loaded->count = file->count;
    for (size_t i = 0; i < file->count; i++)
        loaded->functions[i] = &file->kernels[i];
    *handle = object_add(&loaded->header, STANDIN_CUDA_MODULE, context_current(), free);
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    ENTER(NEEDS_NO_CAPTURE);
    return load(module, image);
}

/* NOLINTBEGIN(readability-non-const-parameter): the signature is that of cuda.h. */
CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned numOptions,
                            CUjit_option *options, void **optionValues)
{
    ENTER(NEEDS_NO_CAPTURE);
    REQUIRE(numOptions == 0 || (options && optionValues), CUDA_ERROR_INVALID_VALUE);
    return load(module, image);
}
/* NOLINTEND(readability-non-const-parameter) */

CUresult cuModuleUnload(CUmodule hmod)
{
    ENTER(NEEDS_NO_CAPTURE);
    loaded_module *found = object_find(STANDIN_CUDA_MODULE, hmod);
    REQUIRE(found, CUDA_ERROR_INVALID_HANDLE);
    TRY(queue_finish(found->header.owner));
    object_destroy(&found->header);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    ENTER(NEEDS_CONTEXT);
    REQUIRE(hfunc && name, CUDA_ERROR_INVALID_VALUE);
    loaded_module *found = object_find(STANDIN_CUDA_MODULE, hmod);
    REQUIRE(found, CUDA_ERROR_INVALID_HANDLE);
    for (size_t i = 0; i < found->count; i++) {
        if (strcmp(found->functions[i]->name, name) == 0) {
            *hfunc = (CUfunction)&found->functions[i];
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_NOT_FOUND;
}

CUresult module_find_kernel(CUfunction handle, const context *owner, const kernel **found)
{
    const loaded_module *each;
    for (size_t cursor = 0; (each = object_next(STANDIN_CUDA_MODULE, &cursor));) {
        for (size_t i = 0; i < each->count; i++) {
            if ((const void *)handle == &each->functions[i]) {
                *found = each->functions[i];
                return each->header.owner == owner ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
            }
        }
    }
    return violation(CUDA_ERROR_INVALID_HANDLE, "%p is no function of a loaded module",
                     (void *)handle);
}
