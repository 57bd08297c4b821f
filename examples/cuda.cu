/* The CPU fills a buffer, a kernel of the CUDA runtime squares it, and the CPU reads the result. */
#include <stdio.h>
#include <stdlib.h>
#include <zcbuf/cuda.h>

#define FAIL(...) (fprintf(stderr, __VA_ARGS__), exit(1))
#define ZCB(call) ((call) == ZCB_OK ? (void)0 : FAIL("%s\n", zcb_error()))

__global__ void square(uint32_t *v)
{
    uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    v[i] *= v[i];
}

int main()
{
    const uint32_t count = 65536;
    cudaStream_t stream;
    if (cudaError_t error = cudaStreamCreate(&stream))
        FAIL("this example needs an NVIDIA GPU and its driver: %s\n", cudaGetErrorString(error));

    zcb_device *device;
    zcb_buffer *numbers;
    zcb_desc desc = {.struct_size = sizeof desc, .size = count * 4, .gpu_use = ZCB_USE_ONCE};
    ZCB(zcb_cuda_adopt(NULL, NULL, &device)); /* the runtime's own context */
    ZCB(zcb_alloc(device, &desc, &numbers));

    zcb_use fill = {numbers, ZCB_OVERWRITE};
    ZCB(zcb_cpu_begin(&fill));
    for (uint32_t i = 0; i < count; i++)
        ((uint32_t *)fill.data)[i] = i;
    ZCB(zcb_cpu_end(&fill));

    zcb_use work = {numbers, ZCB_WRITE};
    ZCB(zcb_cuda_begin(stream, &work, 1));
    square<<<count / 256, 256, 0, stream>>>((uint32_t *)work.address);
    if (cudaError_t error = cudaGetLastError())
        FAIL("the launch failed: %s\n", cudaGetErrorString(error));
    ZCB(zcb_cuda_end(stream, &work, 1));

    zcb_use result = {numbers, ZCB_READ};
    ZCB(zcb_cpu_begin(&result)); /* the only wait */
    for (uint32_t i = 0; i < count; i++)
        if (((uint32_t *)result.data)[i] != i * i)
            FAIL("the square of %u is wrong\n", i);
    ZCB(zcb_cpu_end(&result));

    zcb_buffer_info info = ZCB_INIT(zcb_buffer_info);
    ZCB(zcb_buffer_get_info(numbers, &info));
    printf("%u squares are right: %s, %s\n", count, info.method, zcb_verdict_name(info.verdict));

    ZCB(zcb_release(numbers));
    zcb_close(device);
    cudaStreamDestroy(stream);
}
