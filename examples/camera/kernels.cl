/* Takes a frame's luma from where the camera put it, in the dialect of support/kernel_dialect.h. */

KERNEL take_luma(GLOBAL const uchar *frame, GLOBAL uchar *gray, uint first, uint step, uint pitch,
                 uint width, uint height)
{
    if (GLOBAL_X < width * height)
        gray[GLOBAL_X] = frame[first + GLOBAL_X / width * pitch + GLOBAL_X % width * step];
}
