/* The twins of kernels.cl, which describes them. */

uint pattern_at(uint seed, uint index)
{
    return (((index + seed * 7919u) * 2654435761u) >> 24) + seed;
}

KERNEL fill_rows(uint offset, uint pitch, uint row_bytes, uint rows, uint seed)
{
    for (uint i = GLOBAL_X; i < row_bytes * rows; i += GLOBAL_SIZE_X)
        store_byte(offset + i / row_bytes * pitch + i % row_bytes, pattern_at(seed, i));
}

KERNEL add_rows(uint src_offset, uint src_pitch, uint dst_offset, uint dst_pitch, uint row_bytes,
                uint rows, uint amount)
{
    for (uint i = GLOBAL_X; i < row_bytes * rows; i += GLOBAL_SIZE_X) {
        uint row = i / row_bytes;
        uint column = i % row_bytes;
        uint value = load_byte(src_offset + row * src_pitch + column);
        store_byte(dst_offset + row * dst_pitch + column, value + amount);
    }
}

KERNEL invert_wide(uint offset, uint size)
{
    for (uint i = GLOBAL_X; i < size / 16; i += GLOBAL_SIZE_X)
        target_vectors[offset / 16 + i] = ~target_vectors[offset / 16 + i];
}
