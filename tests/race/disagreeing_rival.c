/* Stands in for OpenCV, and takes the green channel for gray. The race must notice. */
#include <stddef.h>

#include "bench/race/opencv.h"

const char *opencv_version(void)
{
    return "stand-in";
}

unsigned opencv_default_threads(void)
{
    return 1;
}

void opencv_use_threads(unsigned count)
{
    (void)count;
}

void opencv_wake_threads(void)
{
}

void opencv_gray(const void *bgr, void *gray, uint32_t width, uint32_t height)
{
    for (size_t i = 0; i < (size_t)width * height; i++)
        ((uint8_t *)gray)[i] = ((const uint8_t *)bgr)[3 * i + 1];
}
