/* V4L2 capture, with the single-planar and the multi-planar API behind one face. No zcbuf here. */
#ifndef CAMERA_CAPTURE_H
#define CAMERA_CAPTURE_H

#include <linux/videodev2.h>

#include "options.h"

/* A slot is what V4L2 calls a buffer. Its parts are V4L2's planes: each is a dma-buf. */
#define MAX_SLOTS VIDEO_MAX_FRAME
#define MAX_PARTS VIDEO_MAX_PLANES

/* Where a format keeps its luma, which is always in the first part. */
typedef struct luma_layout {
    char code[5];
    uint32_t first; /* the first pixel's byte */
    uint32_t step;  /* bytes from one pixel to the next */
} luma_layout;

typedef struct capture {
    int fd;
    quotation name;
    enum v4l2_buf_type type;
    enum v4l2_memory memory;
    const luma_layout *luma;
    uint32_t width;
    uint32_t height;
    uint32_t pitch;
    uint32_t slot_count;
    uint32_t part_count;
    uint32_t part_sizes[MAX_PARTS];
} capture;

typedef struct captured_frame {
    uint32_t slot;
    uint32_t first; /* the first pixel's byte; some drivers put a header before it */
    bool damaged;
} captured_frame;

/* Settles the format and asks for slots. Call capture_close whether or not this works. */
bool capture_open(capture *camera, const options *chosen, failure *why);
void capture_close(capture *camera);

/* A new descriptor of the first part of one of the camera's own slots. */
bool capture_export(const capture *camera, uint32_t slot, int *fd, failure *why);

/* Lets the camera fill a slot. part_fds matter only if the memory is V4L2_MEMORY_DMABUF. */
bool capture_queue(const capture *camera, uint32_t slot, const int *part_fds, failure *why);

bool capture_start(const capture *camera, failure *why);

/* Waits for a filled slot. */
bool capture_next(const capture *camera, captured_frame *frame, failure *why);

#endif
