/* Programs for the tracer to look at, on CUDA's driver API. The argument names one. */
#include <cuda.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "expect.h"

#undef cuMemPrefetchAsync
CUresult cuMemPrefetchAsync(CUdeviceptr devPtr, size_t count, CUdevice dstDevice, CUstream hStream);

enum {
    BYTES = 4 << 20,
    FRAME_BYTES = 1920 * 1080 * 4,
    FRAMES = 30,
    THREADS = 4,
    COPIES_PER_THREAD = 1500,
};

/* The stand-in driver has a kernel of this name. It is given no work. */
static const char ptx[] = ".version 6.3\n.target sm_75\n.address_size 64\n"
                          ".visible .entry zcb_probe(.param .u64 a, .param .u64 b, .param .u32 n)\n"
                          "{ ret; }\n";

static CUcontext context;
static CUstream stream;
static CUmodule module;
static CUfunction kernel;
static CUdeviceptr device;
static unsigned char *pinned;
static unsigned char pageable[BYTES];

static void launch(CUdeviceptr memory)
{
    unsigned count = 0;
    void *arguments[] = {&memory, &memory, &count};
    CHECK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments, NULL));
}

static void copy_rectangles(void)
{
    CUDA_MEMCPY2D up = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                        .srcHost = pageable,
                        .srcPitch = 1024,
                        .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                        .dstDevice = device,
                        .dstPitch = 2048,
                        .WidthInBytes = 100,
                        .Height = 7};
    EXPECT(copy_to_device, pageable, cuMemcpy2D, 700);
    CHECK(cuMemcpy2D(&up));
    CUDA_MEMCPY2D down = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .srcDevice = device,
                          .srcPitch = 2048,
                          .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .dstDevice = (uintptr_t)pinned,
                          .dstPitch = 512,
                          .WidthInBytes = 100,
                          .Height = 9};
    EXPECT(copy_to_host, pinned, cuMemcpy2DAsync, 900);
    CHECK(cuMemcpy2DAsync(&down, stream));
}

static void copies(void)
{
    memset(pageable, 7, BYTES);
    for (int i = 0; i < 3; i++) {
        EXPECT(copy_to_device, pageable, cuMemcpyHtoD, BYTES);
        CHECK(cuMemcpyHtoD(device, pageable, BYTES));
    }
    EXPECT(copy_to_host, pinned, cuMemcpyDtoH, 1001);
    CHECK(cuMemcpyDtoH(pinned, device, 1001));
    REQUIRE(pinned[1000] == 7);
    EXPECT(copy_to_device, pinned, cuMemcpyHtoDAsync, 1002);
    CHECK(cuMemcpyHtoDAsync(device, pinned + 64, 1002, stream));
    EXPECT(copy_to_host, pageable, cuMemcpyDtoHAsync, 1003);
    CHECK(cuMemcpyDtoHAsync(pageable, device, 1003, stream));
    EXPECT(copy_on_device, device_memory, cuMemcpyDtoDAsync, 1004);
    CHECK(cuMemcpyDtoDAsync(device + 4096, device, 1004, stream));
    EXPECT(copy_to_device, pinned, cuMemcpyAsync, 1005);
    CHECK(cuMemcpyAsync(device, (uintptr_t)pinned, 1005, stream));
    EXPECT(copy_on_host, pageable, cuMemcpyAsync, 1006);
    CHECK(cuMemcpyAsync((uintptr_t)pageable, (uintptr_t)pinned, 1006, stream));
    copy_rectangles();
    REQUIRE(cuMemcpyHtoD(device + BYTES - 1, pageable, BYTES) != CUDA_SUCCESS);
    launch(device);
    EXPECT(wait, no_memory, cuStreamSynchronize, 0);
    CHECK(cuStreamSynchronize(stream));
}

static void graph(void)
{
    CUgraph captured;
    CUgraphExec ready;
    CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CHECK(cuMemcpyHtoDAsync(device, pinned, BYTES, stream));
    launch(device);
    CHECK(cuMemcpyDtoHAsync(pinned, device, BYTES / 2, stream));
    CHECK(cuStreamEndCapture(stream, &captured));
    CHECK(cuGraphInstantiateWithFlags(&ready, captured, 0));
    for (int i = 0; i < 5; i++) {
        EXPECT_TOO(copy_to_host, pinned, cuGraphLaunch, BYTES / 2);
        EXPECT(copy_to_device, pinned, cuGraphLaunch, BYTES);
        CHECK(cuGraphLaunch(ready, stream));
    }
    CHECK(cuStreamSynchronize(stream));
    CHECK(cuGraphExecDestroy(ready));
    CHECK(cuGraphDestroy(captured));
}

static void managed(void)
{
    CUdeviceptr memory;
    EXPECT_TOO(migrate_to_host, managed, cuMemAllocManaged, BYTES);
    EXPECT(migrate_to_device, managed, cuMemAllocManaged, BYTES);
    CHECK(cuMemAllocManaged(&memory, BYTES, CU_MEM_ATTACH_GLOBAL));
    memset((void *)(uintptr_t)memory, 1, BYTES);
    CHECK(cuMemPrefetchAsync(memory, BYTES, 0, stream));
    CHECK(cuStreamSynchronize(stream));
    CHECK(cuMemPrefetchAsync(memory, BYTES, CU_DEVICE_CPU, stream));
    CHECK(cuStreamSynchronize(stream));
    CHECK(cuMemFree(memory));
}

static void managed_at_rest(void)
{
    CUdeviceptr memory;
    CHECK(cuMemAllocManaged(&memory, BYTES, CU_MEM_ATTACH_GLOBAL));
    CHECK(cuMemFree(memory));
}

static void *fresh_frame(void)
{
    void *frame =
        mmap(NULL, FRAME_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(frame != MAP_FAILED);
    return frame;
}

static void use_frame(void *frame)
{
    CUdeviceptr address;
    CHECK(cuMemHostGetDevicePointer(&address, frame, 0));
    launch(address);
    CHECK(cuStreamSynchronize(stream));
}

static void register_in_each_frame(size_t touched_bytes)
{
    for (int i = 0; i < FRAMES; i++) {
        void *frame = memset(fresh_frame(), 1, touched_bytes);
        EXPECT(import, pinned, cuMemHostRegister, FRAME_BYTES);
        CHECK(cuMemHostRegister(frame, FRAME_BYTES, CU_MEMHOSTREGISTER_DEVICEMAP));
        use_frame(frame);
        CHECK(cuMemHostUnregister(frame));
        CHECK(munmap(frame, FRAME_BYTES));
    }
}

static void register_untouched(void)
{
    register_in_each_frame(0);
}

static void register_touched(void)
{
    register_in_each_frame(FRAME_BYTES);
}

static void register_once(void)
{
    void *frame = memset(fresh_frame(), 1, FRAME_BYTES);
    EXPECT(import, pinned, cuMemHostRegister, FRAME_BYTES);
    CHECK(cuMemHostRegister(frame, FRAME_BYTES, CU_MEMHOSTREGISTER_DEVICEMAP));
    for (int i = 0; i < FRAMES; i++)
        use_frame(frame);
    CHECK(cuMemHostUnregister(frame));
    CHECK(munmap(frame, FRAME_BYTES));
}

static void stream_frames(void)
{
    for (int i = 0; i < FRAMES; i++) {
        EXPECT(copy_to_device, pageable, cuMemcpyHtoD, BYTES);
        CHECK(cuMemcpyHtoD(device, pageable, BYTES));
        launch(device);
        EXPECT(copy_to_host, pageable, cuMemcpyDtoHAsync, BYTES / 4);
        CHECK(cuMemcpyDtoHAsync(pageable, device, BYTES / 4, stream));
        CHECK(cuStreamSynchronize(stream));
    }
}

static void CUDA_CB dawdle(void *unused)
{
    (void)unused;
    usleep(50000);
}

static void copy_behind_work(void)
{
    CHECK(cuLaunchHostFunc(NULL, dawdle, NULL));
    EXPECT(copy_to_host, pinned, cuMemcpyDtoH, BYTES);
    CHECK(cuMemcpyDtoH(pinned, device, BYTES));
}

static void *copy_often(void *unused)
{
    CHECK(cuCtxSetCurrent(context));
    for (int i = 0; i < COPIES_PER_THREAD; i++) {
        EXPECT(copy_to_device, pinned, cuMemcpyHtoDAsync, 16);
        CHECK(cuMemcpyHtoDAsync(device, pinned, 16, stream));
    }
    return unused;
}

static void threads_and_child(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, copy_often, NULL));
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL));
    CHECK(fflush(stdout));
    pid_t child = fork();
    if (child == 0)
        exit(0);
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    CHECK(cuStreamSynchronize(stream));
}

static void crash(void)
{
    graph();
    EXPECT(copy_to_device, pageable, cuMemcpyHtoD, 12345);
    CHECK(cuMemcpyHtoD(device, pageable, 12345));
    CHECK(fflush(stdout));
    CHECK(raise(SIGKILL));
}

static void leave_at_once(void)
{
    graph();
    _exit(0);
}

static void set_up(void)
{
    CHECK(cuInit(0));
    CHECK(cuDevicePrimaryCtxRetain(&context, 0));
    CHECK(cuCtxSetCurrent(context));
    CHECK(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
    CHECK(cuModuleLoadData(&module, ptx));
    CHECK(cuModuleGetFunction(&kernel, module, "zcb_probe"));
    EXPECT(allocate, device_memory, cuMemAlloc, BYTES);
    CHECK(cuMemAlloc(&device, BYTES));
    EXPECT(allocate, pinned, cuMemHostAlloc, BYTES);
    CHECK(cuMemHostAlloc((void **)&pinned, BYTES, 0));
}

static void tear_down(void)
{
    CHECK(cuMemFreeHost(pinned));
    CHECK(cuMemFree(device));
    CHECK(cuModuleUnload(module));
    CHECK(cuStreamDestroy(stream));
    CHECK(cuDevicePrimaryCtxRelease(0));
}

#define PROGRAM(name)                                                                              \
    {                                                                                              \
#name, name                                                                                \
    }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } programs[] = {
        PROGRAM(copies),           PROGRAM(graph),         PROGRAM(managed),
        PROGRAM(managed_at_rest),  PROGRAM(register_once), PROGRAM(register_untouched),
        PROGRAM(register_touched), PROGRAM(stream_frames), PROGRAM(threads_and_child),
        PROGRAM(copy_behind_work), PROGRAM(crash),         PROGRAM(leave_at_once),
    };
    for (size_t i = 0; argc == 2 && i < sizeof programs / sizeof programs[0]; i++) {
        if (strcmp(argv[1], programs[i].name) == 0) {
            set_up();
            programs[i].run();
            tear_down();
            return 0;
        }
    }
    fprintf(stderr, "there is no such program\n");
    return 2;
}
