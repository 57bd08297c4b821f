/* The proof's kernel in SPIR-V 1.3, written out so that the build needs no shader compiler:
 *
 *     to[i] = ~from[i];    with uvec4 elements, and i = gl_GlobalInvocationID.x
 */
#ifndef ZCB_VULKAN_PROBE_CODE_H
#define ZCB_VULKAN_PROBE_CODE_H

#include <stdint.h>

enum {
    /* Every device allows groups this large. The core's sizes are whole pages. */
    ZCB_VULKAN_PROBE_GROUP = 128,
    ZCB_VULKAN_PROBE_GROUP_BYTES = 16 * ZCB_VULKAN_PROBE_GROUP
};

/* The module's ids. */
enum {
    ID_MAIN = 1,
    ID_INVOCATION,
    ID_FROM,
    ID_TO,
    ID_VOID,
    ID_MAIN_TYPE,
    ID_UINT,
    ID_UVEC3,
    ID_UVEC4,
    ID_ARRAY,
    ID_BLOCK,
    ID_BLOCK_POINTER,
    ID_UVEC4_POINTER,
    ID_UVEC3_POINTER,
    ID_ZERO,
    ID_START,
    ID_XYZ,
    ID_INDEX,
    ID_SOURCE,
    ID_TARGET,
    ID_VALUE,
    ID_COMPLEMENT,
    ID_BOUND
};

/* An instruction's first word has its length and its opcode. */
#define OP(code, words) ((words) << 16 | (code))

/* clang-format off */
static const uint32_t zcb_vulkan_probe_code[] = {
    0x07230203, 0x00010300, 0, ID_BOUND, 0,                /* magic, version, maker, bound */
    OP(17, 2), 1,                                          /* Capability Shader */
    OP(14, 3), 0, 1,                                       /* MemoryModel Logical GLSL450 */
    OP(15, 6), 5, ID_MAIN, 0x6e69616d, 0, ID_INVOCATION,   /* EntryPoint GLCompute "main" */
    OP(16, 6), ID_MAIN, 17, ZCB_VULKAN_PROBE_GROUP, 1, 1,  /* ExecutionMode LocalSize */

    OP(71, 4), ID_INVOCATION, 11, 28,                      /* Decorate BuiltIn GlobalInvocationId */
    OP(71, 4), ID_ARRAY, 6, 16,                            /* Decorate ArrayStride */
    OP(71, 3), ID_BLOCK, 2,                                /* Decorate Block */
    OP(72, 5), ID_BLOCK, 0, 35, 0,                         /* MemberDecorate Offset */
    OP(71, 4), ID_FROM, 34, 0,                             /* Decorate DescriptorSet */
    OP(71, 4), ID_FROM, 33, 0,                             /* Decorate Binding */
    OP(71, 3), ID_FROM, 20,                                /* Decorate Aliased */
    OP(71, 4), ID_TO, 34, 0,
    OP(71, 4), ID_TO, 33, 1,
    OP(71, 3), ID_TO, 20,

    OP(19, 2), ID_VOID,                                    /* TypeVoid */
    OP(33, 3), ID_MAIN_TYPE, ID_VOID,                      /* TypeFunction */
    OP(21, 4), ID_UINT, 32, 0,                             /* TypeInt */
    OP(23, 4), ID_UVEC3, ID_UINT, 3,                       /* TypeVector */
    OP(23, 4), ID_UVEC4, ID_UINT, 4,
    OP(29, 3), ID_ARRAY, ID_UVEC4,                         /* TypeRuntimeArray */
    OP(30, 3), ID_BLOCK, ID_ARRAY,                         /* TypeStruct */
    OP(32, 4), ID_BLOCK_POINTER, 12, ID_BLOCK,             /* TypePointer StorageBuffer */
    OP(32, 4), ID_UVEC4_POINTER, 12, ID_UVEC4,
    OP(32, 4), ID_UVEC3_POINTER, 1, ID_UVEC3,              /* TypePointer Input */
    OP(43, 4), ID_UINT, ID_ZERO, 0,                        /* Constant */
    OP(59, 4), ID_UVEC3_POINTER, ID_INVOCATION, 1,         /* Variable Input */
    OP(59, 4), ID_BLOCK_POINTER, ID_FROM, 12,              /* Variable StorageBuffer */
    OP(59, 4), ID_BLOCK_POINTER, ID_TO, 12,

    OP(54, 5), ID_VOID, ID_MAIN, 0, ID_MAIN_TYPE,          /* Function */
    OP(248, 2), ID_START,                                  /* Label */
    OP(61, 4), ID_UVEC3, ID_XYZ, ID_INVOCATION,            /* Load */
    OP(81, 5), ID_UINT, ID_INDEX, ID_XYZ, 0,               /* CompositeExtract */
    OP(65, 6), ID_UVEC4_POINTER, ID_SOURCE, ID_FROM, ID_ZERO, ID_INDEX, /* AccessChain */
    OP(65, 6), ID_UVEC4_POINTER, ID_TARGET, ID_TO, ID_ZERO, ID_INDEX,
    OP(61, 4), ID_UVEC4, ID_VALUE, ID_SOURCE,              /* Load */
    OP(200, 4), ID_UVEC4, ID_COMPLEMENT, ID_VALUE,         /* Not */
    OP(62, 3), ID_TARGET, ID_COMPLEMENT,                   /* Store */
    OP(253, 1),                                            /* Return */
    OP(56, 1),                                             /* FunctionEnd */
};
/* clang-format on */

#endif
