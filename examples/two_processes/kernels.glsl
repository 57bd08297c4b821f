/* The twin of kernels.cl, in the dialect of support/kernel_dialect.glsl. */

KERNEL square()
{
    target_words[GLOBAL_X] *= target_words[GLOBAL_X];
}
