#include "models.h"

#include <string.h>

static const struct vendor arm = {
    .name = "ARM",
    .platform_name = "ARM Platform",
    .icd_suffix = "ARM",
    .id = 0x13b5,
    .alignment_bits = 1024,
    .unified_memory = true,
    .host_pointer = COPIES_AT_FIRST_USE,
    .own_memory = CACHED,
};

static const struct vendor intel = {
    .name = "Intel(R) Corporation",
    .platform_name = "Intel(R) OpenCL Graphics",
    .icd_suffix = "INTEL",
    .id = 0x8086,
    .alignment_bits = 512,
    .unified_memory = true,
    .host_pointer = SHARES_WHOLE_LINES,
    .own_memory = SHARED,
    .refuses_own_memory_as_host_pointer = true,
};

static const struct vendor vivante = {
    .name = "Vivante Corporation",
    .platform_name = "Vivante OpenCL Platform",
    .icd_suffix = "viv",
    .id = 0x564956,
    .alignment_bits = 512,
    .unified_memory = true,
    .host_pointer = SHARES_WHOLE_LINES,
    .own_memory = SHARED,
};

static const struct vendor nvidia = {
    .name = "NVIDIA Corporation",
    .platform_name = "NVIDIA CUDA",
    .icd_suffix = "NV",
    .id = 0x10de,
    .alignment_bits = 4096,
    .host_pointer = COPIES_AT_CREATION,
    .own_memory = SHADOWED,
    .creates_nv_buffers = true,
    .has_fragile_svm = true,
};

static const struct vendor nameless = {
    .name = "zcbuf tests",
    .platform_name = "Stand-in Platform",
    .icd_suffix = "ZCB",
    .alignment_bits = 1024,
    .unified_memory = true,
    .host_pointer = COPIES_AT_CREATION,
    .own_memory = SHADOWED,
};

#define MALI_G610                                                                                  \
    .vendor = &arm, .version = 30, .version_text = "OpenCL 3.0 v1.r32p1-01eac0.57a9d100",          \
    .device_name = "Mali-G610 r0p0", .driver_version = "3.0", .import = IMPORT_1_1

#define HOST_IMPORT "cl_arm_import_memory cl_arm_import_memory_host"
#define BOTH_IMPORTS HOST_IMPORT " cl_arm_import_memory_dma_buf"

#define NAMELESS                                                                                   \
    .vendor = &nameless, .version = 30, .version_text = "OpenCL 3.0 stand-in",                     \
    .driver_version = "1.0"

static const struct model models[] = {
    {
        .name = "mali-r14",
        .vendor = &arm,
        .version = 12,
        .version_text = "OpenCL 1.2 v1.r14p0-01rel0.57a9d100",
        .device_name = "Mali-T860",
        .driver_version = "1.2",
        .extensions = "cl_arm_import_memory",
        .import = IMPORT_COMPILED_OUT,
    },
    {
        .name = "mali-unlisted",
        .vendor = &arm,
        .version = 12,
        .version_text = "OpenCL 1.2 v1.r18p0-01rel0.57a9d100",
        .device_name = "Mali-T860",
        .driver_version = "1.2",
        .extensions = "cl_arm_import_memory",
        .import = IMPORT_1_0,
        .arm_dma_buf = true,
    },
    {.name = "mali-g610", MALI_G610, .extensions = BOTH_IMPORTS, .arm_dma_buf = true},
    {.name = "mali-no-loader", MALI_G610, .extensions = BOTH_IMPORTS, .arm_dma_buf = true},
    {.name = "mali-coherent",
     MALI_G610,
     .extensions = BOTH_IMPORTS,
     .arm_dma_buf = true,
     .svm = SVM_COHERENT},
    {
        .name = "mali-protected",
        MALI_G610,
        .extensions = HOST_IMPORT " cl_arm_import_memory_protected",
    },
    {
        .name = "mali-g310",
        .vendor = &arm,
        .version = 30,
        .version_text = "OpenCL 3.0 r54p1-11eac0.1a2b3c4.57a9d100",
        .device_name = "Mali-G310 r0p0",
        .driver_version = "3.0",
        .extensions = BOTH_IMPORTS " cl_khr_external_memory cl_khr_external_memory_dma_buf",
        .import = IMPORT_1_1,
        .arm_dma_buf = true,
        .external_dma_buf = true,
    },
    {
        .name = "intel",
        .vendor = &intel,
        .version = 30,
        .version_text = "OpenCL 3.0 NEO",
        .device_name = "Intel(R) Iris(R) Xe Graphics",
        .driver_version = "23.43.27642",
        .extensions = "cl_khr_external_memory",
        .external_dma_buf = true,
    },
    {
        .name = "vivante",
        .vendor = &vivante,
        .version = 12,
        .version_text = "OpenCL 1.2 V6.4.3",
        .device_name = "Vivante OpenCL Device GC7000L",
        .driver_version = "OpenCL 1.2 V6.4.3",
    },
    {
        .name = "discrete",
        .vendor = &nvidia,
        .version = 30,
        .version_text = "OpenCL 3.0 CUDA",
        .device_name = "Stand-in discrete GPU",
        .driver_version = "580.0",
        .extensions = "cl_nv_create_buffer",
        .svm = SVM_COPIED,
    },
    {.name = "shadow", NAMELESS, .device_name = "Stand-in GPU with a shadow"},
    {.name = "crash", NAMELESS, .device_name = "Stand-in GPU that crashes", .trouble = CRASHES},
    {.name = "hang", NAMELESS, .device_name = "Stand-in GPU that hangs", .trouble = HANGS},
};

const struct model *model_named(const char *name)
{
    for (size_t i = 0; i < sizeof models / sizeof *models; i++)
        if (strcmp(models[i].name, name) == 0)
            return &models[i];
    return NULL;
}
