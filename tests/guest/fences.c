/* Real implicit fences, from the guest's vgem driver, which lets a program set and signal them. */
#include "tests/common/descriptors.h"
#include "tests/common/rig.h"

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* The kernel's ABI, whose headers come only with libdrm. */
typedef struct import_request {
    uint32_t handle, flags;
    int32_t fd;
} import_request;

typedef struct attach_request {
    uint32_t handle, writes, fence, padding;
} attach_request;

typedef struct signal_request {
    uint32_t fence, flags;
} signal_request;

#define IMPORT_DMA_BUF _IOWR('d', 0x2e, import_request)
#define ATTACH_FENCE _IOWR('d', 0x41, attach_request)
#define SIGNAL_FENCE _IOW('d', 0x42, signal_request)

/* A device's unfinished work on a dma-buf. vgem gives up on it after ten seconds. */
typedef struct device_work {
    int vgem;
    uint32_t fence;
} device_work;

static device_work start_work(producer on, zcb_access access)
{
    int vgem = open("/dev/dri/renderD128", O_RDWR | O_CLOEXEC);
    close_later(vgem);
    import_request import = {.fd = on.fd};
    CHECK(ioctl(vgem, IMPORT_DMA_BUF, &import) == 0);
    attach_request attach = {.handle = import.handle, .writes = access != ZCB_READ};
    CHECK(ioctl(vgem, ATTACH_FENCE, &attach) == 0);
    return (device_work){vgem, attach.fence};
}

static void finish_work(device_work work)
{
    CHECK(ioctl(work.vgem, SIGNAL_FENCE, &(signal_request){.fence = work.fence}) == 0);
}

TEST_EACH(a_writer_holds_up_all_and_a_reader_only_writers)
{
    producer camera = new_dma_buf(SMALL);
    zcb_buffer *buffer = WRAP_FD(camera, 0, .size = camera.size);

    device_work work = start_work(camera, ZCB_WRITE);
    CHECK(!is_ready(ZCB_USE(buffer, ZCB_READ)));
    EXPECT(ZCB_TIMEOUT, zcb_wait_for_outside(buffer, ZCB_READ, 1000000));
    finish_work(work);

    work = start_work(camera, ZCB_READ);
    CHECK(is_ready(ZCB_USE(buffer, ZCB_READ)));
    CHECK(!is_ready(ZCB_USE(buffer, ZCB_WRITE)));
    finish_work(work);
    CHECK(is_ready(ZCB_USE(buffer, ZCB_WRITE)));
}

typedef struct late_frame {
    device_work work;
    uint8_t *pages;
    uint8_t bytes[SMALL];
} late_frame;

/* The pause only gives a bracket that does not wait the time to go wrong. */
static void *deliver_late(void *argument)
{
    late_frame *frame = argument;
    usleep(200000);
    memcpy(frame->pages, frame->bytes, SMALL);
    finish_work(frame->work);
    return NULL;
}

TEST_EACH(a_kernel_reads_what_was_written_under_a_fence)
{
    producer camera = new_dma_buf(SMALL);
    zcb_buffer *buffer = WRAP_FD(camera, 0, .size = SMALL);
    check_on_gpu(buffer);

    produce(camera, buffer);
    late_frame frame = {.work = start_work(camera, ZCB_WRITE), .pages = camera.view};
    memcpy(frame.bytes, camera.view, SMALL);
    memset(camera.view, 0, SMALL);
    pthread_t device;
    CHECK(pthread_create(&device, NULL, deliver_late, &frame) == 0);
    check_on_gpu(buffer);
    pthread_join(device, NULL);
}
