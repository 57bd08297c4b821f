/* What --check needs. It asks zcbuf for nothing, so that it can catch zcbuf out. */
#ifndef CAMERA_CHECK_H
#define CAMERA_CHECK_H

#include "capture.h"

/* Makes a frame gray on the CPU, through a mapping of its own of the dma-buf. */
bool reference_gray(const capture *camera, const captured_frame *frame, int fd, uint8_t *gray,
                    failure *why);

/* Counts all but those of ordinary files. */
bool count_descriptors(unsigned *count, failure *why);

#endif
