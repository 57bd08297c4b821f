/* What the library's own PTX does. */
KERNEL zcb_probe(GLOBAL const uint4 *src, GLOBAL uint4 *dst, uint count)
{
    for (uint i = GLOBAL_X; i < count; i += GLOBAL_SIZE_X) {
        uint4 value = src[i];
        dst[i] = UINT4(~value.x, ~value.y, ~value.z, ~value.w);
    }
}
