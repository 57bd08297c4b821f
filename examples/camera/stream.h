/* Takes frames from the camera through the GPU. This is the part that shows zcbuf in use. */
#ifndef CAMERA_STREAM_H
#define CAMERA_STREAM_H

#include <stdio.h>

#include "capture.h"
#include "support/runner.h"

typedef struct stream_result {
    zcb_buffer_info frame; /* of the first slot */
    uint32_t damaged_frames;

    /* With --check. Descriptors are counted once each slot has been used, and at the end. */
    uint32_t wrong_frames;
    unsigned early_descriptors;
    unsigned late_descriptors;
} stream_result;

/* Captures the chosen number of frames, and closes the camera. output may be NULL. */
bool stream_run(const options *chosen, capture *camera, zcb_device *device, FILE *output,
                stream_result *result, failure *why);

#endif
