/* Two processes share one buffer. The owner fills it, the worker squares it on the GPU, and the
 * owner reads the result. Only the descriptor, and then whose turn it is, go over their socket. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zcbuf/fd.h>

#include "support/runner.h"

#define FAIL(why) (fprintf(stderr, "%s\n", why), exit(1))
#define ZCB(call) ((call) == ZCB_OK ? (void)0 : FAIL(zcb_error()))

enum {
    COUNT = 65536,
    GROUP = 64,
    ROUNDS = 10
};

extern const kernel_source square_kernels;

/* Sends *fd to the other process, or receives it. */
static bool move_descriptor(int peer, int *fd, bool sending)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof *fd)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    if (sending) {
        *rights = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof *fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(rights), fd, sizeof *fd);
        return sendmsg(peer, &message, MSG_NOSIGNAL) == 1;
    }
    if (recvmsg(peer, &message, MSG_CMSG_CLOEXEC) != 1 || rights->cmsg_type != SCM_RIGHTS)
        return false;
    memcpy(fd, CMSG_DATA(rights), sizeof *fd);
    return true;
}

/* Lends the buffer to the other process until that hands it back. False if it has left instead. */
static bool lend(zcb_buffer *numbers, int peer)
{
    char turn = 0;
    zcb_use loan = ZCB_USE(numbers, ZCB_WRITE);
    ZCB(zcb_outside_begin(&loan, ZCB_FOREVER)); /* waits for the GPU */
    bool returned = send(peer, &turn, 1, MSG_NOSIGNAL) == 1 && recv(peer, &turn, 1, 0) == 1;
    ZCB(zcb_outside_end(&loan, -1));
    return returned;
}

static void print_method(const char *who, zcb_buffer *numbers)
{
    zcb_buffer_info info = ZCB_INIT(zcb_buffer_info);
    ZCB(zcb_buffer_get_info(numbers, &info));
    printf("%s: %s, %s: %s\n", who, info.method, zcb_verdict_name(info.verdict), info.reason);
}

static void own(zcb_device *device, int peer)
{
    zcb_buffer *numbers;
    int fd;
    ZCB(zcb_alloc_fd(device, ZCB_HEAP(.fallbacks = {"udmabuf", "memfd"}),
                     ZCB_DESC(.size = COUNT * sizeof(uint32_t)), &numbers));
    ZCB(zcb_export_fd(numbers, &fd));
    if (!move_descriptor(peer, &fd, true))
        FAIL("the worker has left");
    close(fd);

    for (uint32_t round = 0; round < ROUNDS; round++) {
        zcb_use fill = ZCB_USE(numbers, ZCB_OVERWRITE);
        ZCB(zcb_cpu_begin(&fill));
        for (uint32_t i = 0; i < COUNT; i++)
            ((uint32_t *)fill.data)[i] = round + i;
        ZCB(zcb_cpu_end(&fill));

        if (!lend(numbers, peer))
            FAIL("the worker has left");

        zcb_use result = ZCB_USE(numbers, ZCB_READ);
        ZCB(zcb_cpu_begin(&result));
        for (uint32_t i = 0; i < COUNT; i++)
            if (((uint32_t *)result.data)[i] != (round + i) * (round + i))
                FAIL("a square is wrong");
        ZCB(zcb_cpu_end(&result));
    }
    printf("%d rounds of %d squares are right\n", ROUNDS, COUNT);
    print_method("owner", numbers);
    ZCB(zcb_release(numbers));
}

static void work(zcb_device *device, int peer)
{
    runner *gpu = runner_open(device, &square_kernels);
    runner_kernel *square = gpu ? runner_find(gpu, "square") : NULL;
    void *queue = square ? runner_queue_create(gpu) : NULL;
    if (!queue)
        FAIL(runner_error());

    /* The first turn comes before the wrap, so that the owner never writes outside a loan. */
    zcb_buffer *numbers;
    int fd;
    if (!move_descriptor(peer, &fd, false) || recv(peer, &(char){0}, 1, 0) != 1)
        FAIL("the owner has left");
    ZCB(zcb_wrap_fd(device, ZCB_FD(fd), ZCB_DESC(.gpu_use = ZCB_USE_ONCE), &numbers));
    close(fd);

    do {
        zcb_use use = ZCB_USE(numbers, ZCB_WRITE);
        ZCB(runner_begin(gpu, queue, &use, 1));
        runner_grid grid = {.groups = {COUNT / GROUP}, .group_size = {GROUP}};
        if (!runner_launch(gpu, queue, square, grid, &RUNNER_BUFFER(use), 1))
            FAIL(runner_error());
        ZCB(runner_end(gpu, queue, &use, 1));
    } while (lend(numbers, peer));

    print_method("worker", numbers);
    ZCB(zcb_release(numbers));
    runner_queue_destroy(gpu, queue);
    runner_close(gpu);
}

int main(void)
{
    /* Drivers do not survive a fork, so each process opens its device afterwards. */
    int sockets[2];
    pid_t worker = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) ? -1 : fork();
    if (worker < 0)
        FAIL("cannot start the worker");
    bool is_owner = worker > 0;
    int peer = sockets[is_owner];
    close(sockets[!is_owner]);

    zcb_device *device;
    ZCB(zcb_open(NULL, NULL, &device));
    (is_owner ? own : work)(device, peer);
    zcb_close(device);
    fflush(stdout);
    close(peer);

    int status = 0;
    return is_owner && (waitpid(worker, &status, 0) != worker || status != 0);
}
