#ifndef VIDEO_REFERENCE_H
#define VIDEO_REFERENCE_H

#include "format.h"

/* What the kernels must produce, worked out on the CPU. gray and edges each take a byte a pixel. */
void reference_edges(const video_format *format, const uint8_t *frame, uint8_t *gray,
                     uint8_t *edges);

#endif
