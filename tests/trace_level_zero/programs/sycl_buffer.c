/* Imports what a SYCL program that makes a buffer does, but needs no runtime to supply it. */
__attribute__((weak)) void get_size(void) __asm__("_ZNK4sycl3_V16detail12buffer_plain7getSizeEv");

__attribute__((used)) static void (*const reference)(void) = get_size;
