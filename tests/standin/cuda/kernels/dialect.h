/* support/kernel_dialect.h for plain C. */
#ifndef STANDIN_CUDA_DIALECT_H
#define STANDIN_CUDA_DIALECT_H

#include "kernel.h"

#include <stdlib.h>

typedef unsigned char uchar;
typedef unsigned int uint;

typedef struct uint4 {
    _Alignas(16) uint x;
    uint y, z, w;
} uint4;

#define KERNEL static void
#define FUNCTION static inline
#define GLOBAL
#define LOCAL_ARRAY static _Thread_local
#define LOCAL
#define GROUP_BARRIER() grid_barrier()
#define LOCAL_X here.local.x
#define LOCAL_Y here.local.y
#define GROUP_X here.group.x
#define GROUP_Y here.group.y
#define GROUP_SIZE_X here.group_size.x
#define GROUP_SIZE_Y here.group_size.y
#define GROUPS_X here.groups.x
#define GROUPS_Y here.groups.y
#define GLOBAL_X (GROUP_X * GROUP_SIZE_X + LOCAL_X)
#define GLOBAL_Y (GROUP_Y * GROUP_SIZE_Y + LOCAL_Y)
#define GLOBAL_SIZE_X (GROUPS_X * GROUP_SIZE_X)
#define UINT4(x, y, z, w) ((uint4){x, y, z, w})

/* Both real languages have these built in. */
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))

#endif
