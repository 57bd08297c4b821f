/* Descriptors as a camera or another process would hand over. They are closed after the test.
 * A program that uses this gets the kernel stand-in, unless the machine has dma-bufs of its own. */
#ifndef COMMON_DESCRIPTORS_H
#define COMMON_DESCRIPTORS_H

#include <zcbuf/fd.h>

#include "buffers.h"
#include "tests/standin/kernel/standin_kernel.h"

typedef struct producer {
    int fd;
    size_t size;
    uint8_t *view; /* its own way to the pages, which hold a pattern */
} producer;

/* Sizes are rounded up to whole pages. */
producer new_memfd(size_t size, int seals);
producer new_dma_buf(size_t size);

/* Has the stand-in offer these nodes until the test ends, even where there are real ones. */
void offer_heaps(const char *nodes);

/* The stand-in's, for after offer_heaps. */
producer quirky_dma_buf(size_t size, unsigned quirks);

/* The buffer has a model, and is released after the test. The test is skipped if the configuration
 * may refuse the descriptor, and does. */
zcb_buffer *wrap_fd_on(zcb_device *device, producer from, size_t offset, zcb_desc *desc);
#define WRAP_FD(from, offset, ...)                                                                 \
    (reached(__FILE__, __LINE__), wrap_fd_on(rig.device, from, offset, ZCB_DESC(__VA_ARGS__)))

/* The producer writes a new frame, between outside brackets if a buffer is given. */
void produce(producer from, zcb_buffer *buffer);

/* Runs a whole-buffer read on the GPU, and checks it at once. */
void check_on_gpu(zcb_buffer *buffer);

void close_later(int fd);

/* Between these, no descriptor can be opened. */
void use_up_descriptors(void);
void give_descriptors_back(void);

#endif
