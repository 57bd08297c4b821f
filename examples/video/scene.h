#ifndef VIDEO_SCENE_H
#define VIDEO_SCENE_H

#include "format.h"

/* Draws discs that bounce over a sliding chequerboard. Writes each byte once, in order. */
void scene_draw(const video_format *format, uint64_t number, uint8_t *frame);

#endif
