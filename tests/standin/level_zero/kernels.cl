/* What the library's own SPIR-V does. */
KERNEL zcb_probe(GLOBAL const uint4 *src, GLOBAL uint4 *dst, uint count)
{
    uint i = GLOBAL_X;
    if (i < count)
        dst[i] = UINT4(~src[i].x, ~src[i].y, ~src[i].z, ~src[i].w);
}

/* For the programs that the tracer's tests run. */
KERNEL gray(GLOBAL const uchar *rgb, GLOBAL uchar *luma)
{
    uint i = GLOBAL_X;
    luma[i] = (uchar)((77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8);
}
