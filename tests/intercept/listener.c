/* Says which calls reach it: through tools/intercept, or as somebody else's layer if FOREIGN. */
#include "tools/intercept/intercept.h"

#include <CL/cl_layer.h>
#include <stdio.h>
#include <string.h>

static cl_int flush(cl_command_queue queue)
{
    printf("%s:flush ", LABEL);
    return intercept_next.clFlush(queue);
}

static cl_int finish(cl_command_queue queue)
{
    printf("%s:finish ", LABEL);
    return intercept_next.clFinish(queue);
}

void intercept_install(cl_icd_dispatch *table)
{
    table->clFlush = flush;
    table->clFinish = finish;
}

#ifdef FOREIGN
__attribute__((visibility("hidden"))) cl_icd_dispatch intercept_next;

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    (void)param_name, (void)param_value_size;
    if (param_value_size_ret)
        *param_value_size_ret = sizeof(cl_layer_api_version);
    *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch table;
    (void)num_entries;
    intercept_next.clFlush = target_dispatch->clFlush;
    intercept_next.clFinish = target_dispatch->clFinish;
    intercept_install(&table);
    *num_entries_ret = sizeof table / sizeof(void *);
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}
#else
static void (*inner_extension)(void);

static void extension(void)
{
    printf("%s:extension ", LABEL);
    if (inner_extension)
        inner_extension();
}

void *intercept_extension(cl_platform_id platform, const char *name, void *found)
{
    (void)platform;
    if (strcmp(name, "clMadeUp") != 0)
        return found;
    inner_extension = (void (*)(void))found;
    return (void *)extension;
}

void intercept_uncovered(const char *path)
{
    printf("%s:uncovered:%s ", LABEL, basename(path));
}
#endif
