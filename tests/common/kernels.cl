/* The tests' kernels. Each covers its work with any one-dimensional grid. A stand-in driver builds
 * this file as C, so there are no barriers, local memory or atomics. */

#ifdef __OPENCL_VERSION__
typedef uint16 widest;
#else
typedef uint4 widest;
#endif

/* The same as pattern_byte in pattern.c. */
FUNCTION uchar pattern_at(uint seed, uint index)
{
    return (uchar)((((index + seed * 7919u) * 2654435761u) >> 24) + seed);
}

/* Writes a pattern to a rectangle, and reads nothing. */
KERNEL fill_rows(GLOBAL uchar *dst, uint offset, uint pitch, uint row_bytes, uint rows, uint seed)
{
    for (uint i = GLOBAL_X; i < row_bytes * rows; i += GLOBAL_SIZE_X)
        dst[offset + i / row_bytes * pitch + i % row_bytes] = pattern_at(seed, i);
}

/* dst = src + amount over a rectangle, byte by byte. src may be dst. */
KERNEL add_rows(GLOBAL const uchar *src, GLOBAL uchar *dst, uint src_offset, uint src_pitch,
                uint dst_offset, uint dst_pitch, uint row_bytes, uint rows, uint amount)
{
    for (uint i = GLOBAL_X; i < row_bytes * rows; i += GLOBAL_SIZE_X) {
        uint row = i / row_bytes;
        uint column = i % row_bytes;
        uint value = src[src_offset + row * src_pitch + column];
        dst[dst_offset + row * dst_pitch + column] = (uchar)(value + amount);
    }
}

/* Inverts bytes with the widest vectors, which fault on a misaligned handle. offset and size are
 * multiples of 64. */
KERNEL invert_wide(GLOBAL widest *data, uint offset, uint size)
{
    uint first = offset / (uint)sizeof(widest);
    for (uint i = GLOBAL_X; i < size / (uint)sizeof(widest); i += GLOBAL_SIZE_X) {
        widest value = data[first + i];
#ifdef __OPENCL_VERSION__
        data[first + i] = ~value;
#else
        data[first + i] = UINT4(~value.x, ~value.y, ~value.z, ~value.w);
#endif
    }
}
