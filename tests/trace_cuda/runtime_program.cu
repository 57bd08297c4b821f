/* A program for the tracer to look at, on CUDA's runtime API, which is linked in statically. */
#include <string.h>

#include "expect.h"

enum {
    BYTES = 4 << 20
};

__device__ unsigned char table[4096];

static unsigned char pageable[BYTES];
static unsigned char *pinned;
static unsigned char *device;
static cudaStream_t stream;

__global__ void add_one(unsigned char *bytes)
{
    bytes[blockIdx.x * blockDim.x + threadIdx.x]++;
}

static void plain_copies()
{
    memset(pageable, 7, BYTES);
    EXPECT(copy_to_device, pageable, cudaMemcpy, BYTES);
    CHECK(cudaMemcpy(device, pageable, BYTES, cudaMemcpyHostToDevice));
    EXPECT(kernel, no_memory, any, 0);
    add_one<<<BYTES / 256, 256>>>(device);
    EXPECT(copy_to_host, pinned, cudaMemcpy, 1001);
    CHECK(cudaMemcpy(pinned, device, 1001, cudaMemcpyDefault));
    REQUIRE(pinned[1000] == 8);
    EXPECT(copy_on_device, device_memory, cudaMemcpyAsync, 1002);
    CHECK(cudaMemcpyAsync(device + 4096, device, 1002, cudaMemcpyDeviceToDevice, stream));
    EXPECT(copy_to_device, pinned, cudaMemcpyAsync, 1003);
    CHECK(cudaMemcpyAsync(device, pinned, 1003, cudaMemcpyHostToDevice, cudaStreamPerThread));
    EXPECT(copy_on_host, pageable, cudaMemcpy, 1004);
    CHECK(cudaMemcpy(pageable, pinned, 1004, cudaMemcpyHostToHost));
    EXPECT(copy_to_device, pageable, cudaMemcpyToSymbol, 1005);
    CHECK(cudaMemcpyToSymbol(table, pageable, 1005));
    EXPECT(copy_to_host, pinned, cudaMemcpyFromSymbolAsync, 1006);
    CHECK(cudaMemcpyFromSymbolAsync(pinned, table, 1006));
    EXPECT(wait, no_memory, cudaDeviceSynchronize, 0);
    CHECK(cudaDeviceSynchronize());
}

static void shaped_copies()
{
    EXPECT(copy_to_device, pageable, cudaMemcpy2D, 700);
    CHECK(cudaMemcpy2D(device, 2048, pageable, 1024, 100, 7, cudaMemcpyHostToDevice));

    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    EXPECT(allocate, device_memory, cudaMallocArray, 64 * 32 * 4);
    CHECK(cudaMallocArray(&array, &format, 64, 32));
    EXPECT(copy_to_device, pinned, cudaMemcpy2DToArray, 256 * 32);
    CHECK(cudaMemcpy2DToArray(array, 0, 0, pinned, 512, 256, 32, cudaMemcpyHostToDevice));
    CHECK(cudaFreeArray(array));

    cudaMemcpy3DParms volume = {};
    volume.srcPtr = make_cudaPitchedPtr(device, 512, 512, 16);
    volume.dstPtr = make_cudaPitchedPtr(pageable, 256, 256, 8);
    volume.extent = make_cudaExtent(30, 5, 3);
    volume.kind = cudaMemcpyDeviceToHost;
    EXPECT(copy_to_host, pageable, cudaMemcpy3D, 450);
    CHECK(cudaMemcpy3D(&volume));
}

static void batch()
{
#if CUDART_VERSION >= 13000
    void *to[] = {device, pinned + 8192};
    const void *from[] = {pinned, device + 8192};
    size_t sizes[] = {2001, 2002};
    size_t first = 0;
    cudaMemcpyAttributes order = {};
    order.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
    EXPECT_TOO(copy_to_host, pinned, cudaMemcpyBatchAsync, 2002);
    EXPECT(copy_to_device, pinned, cudaMemcpyBatchAsync, 2001);
    CHECK((cudaMemcpyBatchAsync)(to, from, sizes, 2, &order, &first, 1, stream));
    CHECK(cudaStreamSynchronize(stream));
#endif
}

static void pool()
{
    void *block;
    CHECK(cudaMallocAsync(&block, BYTES, stream));
    EXPECT(copy_to_device, pinned, cudaMemcpyAsync, 3001);
    CHECK(cudaMemcpyAsync(block, pinned, 3001, cudaMemcpyDefault, stream));
    CHECK(cudaFreeAsync(block, stream));
    CHECK(cudaStreamSynchronize(stream));
}

static void graph(cudaStream_t on, size_t bytes)
{
    cudaGraph_t captured;
    cudaGraphExec_t ready;
    CHECK(cudaStreamBeginCapture(on, cudaStreamCaptureModeGlobal));
    CHECK(cudaMemcpyAsync(device, pinned, bytes, cudaMemcpyHostToDevice, on));
    add_one<<<1, 1, 0, on>>>(device);
    CHECK(cudaMemcpyAsync(pinned, device, bytes / 2, cudaMemcpyDeviceToHost, on));
    CHECK(cudaStreamEndCapture(on, &captured));
    CHECK(cudaGraphInstantiateWithFlags(&ready, captured, 0));
    for (int i = 0; i < 3; i++) {
        EXPECT_TOO(copy_to_host, pinned, cudaGraphLaunch, bytes / 2);
        EXPECT(copy_to_device, pinned, cudaGraphLaunch, bytes);
        CHECK(cudaGraphLaunch(ready, on));
    }
    CHECK(cudaStreamSynchronize(on));
    CHECK(cudaGraphExecDestroy(ready));
    CHECK(cudaGraphDestroy(captured));
}

static void managed()
{
    unsigned char *bytes;
    EXPECT_TOO(migrate_to_host, managed, cudaMallocManaged, BYTES);
    EXPECT(migrate_to_device, managed, cudaMallocManaged, BYTES);
    CHECK(cudaMallocManaged((void **)&bytes, BYTES));
    memset(bytes, 1, BYTES);
    add_one<<<BYTES / 256, 256>>>(bytes);
    CHECK(cudaDeviceSynchronize());
    for (size_t i = 0; i < BYTES; i++)
        REQUIRE(bytes[i] == 2);

    unsigned char *other;
    CHECK(cudaMallocManaged((void **)&other, BYTES));
    EXPECT(copy_to_device, pageable, cudaMemcpy, 4001);
    CHECK(cudaMemcpy(other, pageable, 4001, cudaMemcpyDefault));
    CHECK(cudaFree(other));
    CHECK(cudaFree(bytes));
}

int main(int argc, char **argv)
{
    CHECK(cudaStreamCreate(&stream));
    EXPECT(allocate, device_memory, cudaMalloc, BYTES);
    CHECK(cudaMalloc((void **)&device, BYTES));
    EXPECT(allocate, pinned, cudaMallocHost, BYTES);
    CHECK(cudaMallocHost((void **)&pinned, BYTES));
    if (argc == 2 && strcmp(argv[1], "managed") == 0) {
        managed();
        return 0;
    }
    plain_copies();
    shaped_copies();
    batch();
    pool();
    graph(stream, BYTES);
    graph(stream, 16);
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    graph(0, 8192);
#endif
    return 0;
}
