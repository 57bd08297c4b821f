/* Put before every kernel file, so that one source builds as OpenCL C and as CUDA. */
#ifdef __CUDACC__

typedef unsigned char uchar;
typedef unsigned int uint;

#define KERNEL extern "C" __global__ void
#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define LOCAL_ARRAY __shared__
#define LOCAL
#define GROUP_BARRIER() __syncthreads()
#define LOCAL_X threadIdx.x
#define LOCAL_Y threadIdx.y
#define GROUP_X blockIdx.x
#define GROUP_Y blockIdx.y
#define GROUP_SIZE_X blockDim.x
#define GROUP_SIZE_Y blockDim.y
#define GROUPS_X gridDim.x
#define GROUPS_Y gridDim.y
#define GLOBAL_X (blockIdx.x * blockDim.x + threadIdx.x)
#define GLOBAL_Y (blockIdx.y * blockDim.y + threadIdx.y)
#define GLOBAL_SIZE_X (gridDim.x * blockDim.x)
#define UINT4(x, y, z, w) make_uint4(x, y, z, w)

#else

#define KERNEL __kernel void
#define FUNCTION
#define GLOBAL __global
#define LOCAL_ARRAY __local
#define LOCAL __local
#define GROUP_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define LOCAL_X ((uint)get_local_id(0))
#define LOCAL_Y ((uint)get_local_id(1))
#define GROUP_X ((uint)get_group_id(0))
#define GROUP_Y ((uint)get_group_id(1))
#define GROUP_SIZE_X ((uint)get_local_size(0))
#define GROUP_SIZE_Y ((uint)get_local_size(1))
#define GROUPS_X ((uint)get_num_groups(0))
#define GROUPS_Y ((uint)get_num_groups(1))
#define GLOBAL_X ((uint)get_global_id(0))
#define GLOBAL_Y ((uint)get_global_id(1))
#define GLOBAL_SIZE_X ((uint)get_global_size(0))
#define UINT4(x, y, z, w) ((uint4)(x, y, z, w))

#endif
