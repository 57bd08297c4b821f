/* The twin of kernels.cl, in the dialect of support/kernel_dialect.glsl. */

KERNEL take_luma(uint first, uint step, uint pitch, uint width, uint height)
{
    if (GLOBAL_X < width * height)
        store_byte(GLOBAL_X, load_byte(first + GLOBAL_X / width * pitch + GLOBAL_X % width * step));
}
