/* In the dialect of support/kernel_dialect.h. */

KERNEL square(GLOBAL uint *numbers)
{
    numbers[GLOBAL_X] *= numbers[GLOBAL_X];
}
