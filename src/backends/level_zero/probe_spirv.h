/* The proof's kernel as SPIR-V 1.0, so that building the library needs no compiler for it:
 *
 *     kernel void zcb_probe(global uint4 *from, global uint4 *to, uint count)
 *     {
 *         size_t i = get_global_id(0);
 *         if (i < count)
 *             to[i] = ~from[i];
 *     }
 */
#ifndef ZCB_LEVEL_ZERO_PROBE_SPIRV_H
#define ZCB_LEVEL_ZERO_PROBE_SPIRV_H

#include <stdint.h>

/* An instruction is its length and its code in one word, and then its operands. */
#define OP(code, ...)                                                                              \
    (uint32_t)(sizeof((uint32_t[]){0, __VA_ARGS__}) / 4) << 16 | (code), __VA_ARGS__
#define BARE_OP(code) (1U << 16 | (code))
#define TEXT(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (d) << 24)

/* clang-format off */
enum {
    ID_VOID = 1, ID_BOOL, ID_UINT, ID_ULONG, ID_UINT4, ID_ULONG3, ID_GLOBAL_POINTER,
    ID_INPUT_POINTER, ID_SIGNATURE, ID_GLOBAL_ID, ID_KERNEL, ID_FROM, ID_TO, ID_COUNT, ID_START,
    ID_IDS, ID_I, ID_LIMIT, ID_INSIDE, ID_BODY, ID_SOURCE, ID_VALUE, ID_COMPLEMENT, ID_TARGET,
    ID_END, ID_BOUND
};

static const uint32_t zcb_level_zero_probe_spirv[] = {
    0x07230203, 0x00010000, 0, ID_BOUND, 0,          /* magic, version, generator, bound, schema */
    OP(17, 4),                                       /* Capability Addresses */
    OP(17, 6),                                       /* Capability Kernel */
    OP(17, 11),                                      /* Capability Int64 */
    OP(14, 2, 2),                                    /* MemoryModel Physical64 OpenCL */
    OP(15, 6, ID_KERNEL,                             /* EntryPoint Kernel */
       TEXT('z', 'c', 'b', '_'), TEXT('p', 'r', 'o', 'b'), TEXT('e', 0, 0, 0), ID_GLOBAL_ID),
    OP(3, 3, 102000),                                /* Source OpenCL_C 1.2 */
    OP(71, ID_GLOBAL_ID, 11, 28),                    /* Decorate BuiltIn GlobalInvocationId */
    OP(71, ID_GLOBAL_ID, 22),                        /* Decorate Constant */

    OP(19, ID_VOID),                                 /* TypeVoid */
    OP(20, ID_BOOL),                                 /* TypeBool */
    OP(21, ID_UINT, 32, 0),                          /* TypeInt */
    OP(21, ID_ULONG, 64, 0),                         /* TypeInt */
    OP(23, ID_UINT4, ID_UINT, 4),                    /* TypeVector */
    OP(23, ID_ULONG3, ID_ULONG, 3),                  /* TypeVector */
    OP(32, ID_GLOBAL_POINTER, 5, ID_UINT4),          /* TypePointer CrossWorkgroup */
    OP(32, ID_INPUT_POINTER, 1, ID_ULONG3),          /* TypePointer Input */
    OP(33, ID_SIGNATURE, ID_VOID,                    /* TypeFunction */
       ID_GLOBAL_POINTER, ID_GLOBAL_POINTER, ID_UINT),
    OP(59, ID_INPUT_POINTER, ID_GLOBAL_ID, 1),       /* Variable Input */

    OP(54, ID_VOID, ID_KERNEL, 0, ID_SIGNATURE),     /* Function */
    OP(55, ID_GLOBAL_POINTER, ID_FROM),              /* FunctionParameter */
    OP(55, ID_GLOBAL_POINTER, ID_TO),                /* FunctionParameter */
    OP(55, ID_UINT, ID_COUNT),                       /* FunctionParameter */
    OP(248, ID_START),                               /* Label */
    OP(61, ID_ULONG3, ID_IDS, ID_GLOBAL_ID, 2, 32),  /* Load Aligned */
    OP(81, ID_ULONG, ID_I, ID_IDS, 0),               /* CompositeExtract */
    OP(113, ID_ULONG, ID_LIMIT, ID_COUNT),           /* UConvert */
    OP(176, ID_BOOL, ID_INSIDE, ID_I, ID_LIMIT),     /* ULessThan */
    OP(250, ID_INSIDE, ID_BODY, ID_END),             /* BranchConditional */
    OP(248, ID_BODY),                                /* Label */
    OP(70, ID_GLOBAL_POINTER, ID_SOURCE, ID_FROM, ID_I), /* InBoundsPtrAccessChain */
    OP(61, ID_UINT4, ID_VALUE, ID_SOURCE, 2, 16),    /* Load Aligned */
    OP(200, ID_UINT4, ID_COMPLEMENT, ID_VALUE),      /* Not */
    OP(70, ID_GLOBAL_POINTER, ID_TARGET, ID_TO, ID_I),   /* InBoundsPtrAccessChain */
    OP(62, ID_TARGET, ID_COMPLEMENT, 2, 16),         /* Store Aligned */
    OP(249, ID_END),                                 /* Branch */
    OP(248, ID_END),                                 /* Label */
    BARE_OP(253),                                    /* Return */
    BARE_OP(56),                                     /* FunctionEnd */
};
/* clang-format on */

#endif
