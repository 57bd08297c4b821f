/* The twins of kernels.cl, which describes them, in the dialect of support/kernel_dialect.glsl. */

#define MAX_GROUP 256

uint byte_of(uint word, uint index)
{
    return (word >> (8 * index)) & 255;
}

uint pack(uint a, uint b, uint c, uint d)
{
    return a | b << 8 | c << 16 | d << 24;
}

uint gray_of_luma(uint luma, uint limited)
{
    return limited != 0 ? ((clamp(luma, 16u, 235u) - 16) * 255 + 109) / 219 : luma;
}

uint four_of_luma(uint word, uint limited)
{
    return pack(gray_of_luma(byte_of(word, 0), limited), gray_of_luma(byte_of(word, 1), limited),
                gray_of_luma(byte_of(word, 2), limited), gray_of_luma(byte_of(word, 3), limited));
}

KERNEL luma_to_gray(uint pixels, uint limited)
{
    if (GLOBAL_X < pixels / 16) {
        uvec4 v = source_vectors[GLOBAL_X];
        target_vectors[GLOBAL_X] = uvec4(four_of_luma(v.x, limited), four_of_luma(v.y, limited),
                                         four_of_luma(v.z, limited), four_of_luma(v.w, limited));
    }
    if (GLOBAL_X == 0)
        for (uint i = pixels / 16 * 16; i < pixels; i++)
            store_byte(i, gray_of_luma(load_byte(i), limited));
}

uint gray_of_colour(uint first, uint green, uint last, uint bgr)
{
    return ((bgr != 0 ? 29 : 77) * first + 150 * green + (bgr != 0 ? 77 : 29) * last + 128) >> 8;
}

uint four_of_colour(uint a, uint b, uint c, uint bgr)
{
    return pack(gray_of_colour(byte_of(a, 0), byte_of(a, 1), byte_of(a, 2), bgr),
                gray_of_colour(byte_of(a, 3), byte_of(b, 0), byte_of(b, 1), bgr),
                gray_of_colour(byte_of(b, 2), byte_of(b, 3), byte_of(c, 0), bgr),
                gray_of_colour(byte_of(c, 1), byte_of(c, 2), byte_of(c, 3), bgr));
}

shared uvec4 share[3 * MAX_GROUP];

KERNEL colour_to_gray(uint pixels, uint bgr)
{
    uint start = 3 * GROUP_X * GROUP_SIZE_X;
    for (uint turn = 0; turn < 3; turn++) {
        uint i = turn * GROUP_SIZE_X + LOCAL_X;
        if (start + i < pixels / 16 * 3)
            share[i] = source_vectors[start + i];
    }
    barrier();

    if (GLOBAL_X < pixels / 16) {
        uvec4 a = share[3 * LOCAL_X], b = share[3 * LOCAL_X + 1], c = share[3 * LOCAL_X + 2];
        target_vectors[GLOBAL_X] =
            uvec4(four_of_colour(a.x, a.y, a.z, bgr), four_of_colour(a.w, b.x, b.y, bgr),
                  four_of_colour(b.z, b.w, c.x, bgr), four_of_colour(c.y, c.z, c.w, bgr));
    }
    if (GLOBAL_X == 0)
        for (uint i = pixels / 16 * 16; i < pixels; i++)
            store_byte(i, gray_of_colour(load_byte(3 * i), load_byte(3 * i + 1),
                                         load_byte(3 * i + 2), bgr));
}

int difference(uint from, uint to)
{
    return int(load_byte(to)) - int(load_byte(from));
}

uint edge_at(uint x, uint y, uint width, uint height)
{
    uint above = (max(y, 1u) - 1) * width, row = y * width, below = min(y + 1, height - 1) * width;
    uint left = max(x, 1u) - 1, right = min(x + 1, width - 1);
    int falling = difference(above + left, below + right);
    int rising = difference(below + left, above + right);
    int across = falling + rising + 2 * difference(row + left, row + right);
    int down = falling - rising + 2 * difference(above + x, below + x);
    return min(uint(abs(across) + abs(down)) / 2, 255u);
}

KERNEL sobel(uint width, uint height)
{
    uint pixels = width * height;
    if (GLOBAL_X < pixels / 16) {
        uint x = GLOBAL_X * 16 % width, y = GLOBAL_X * 16 / width;
        uvec4 v = uvec4(0);
        for (uint i = 0; i < 16; i++) {
            v[i / 4] |= edge_at(x, y, width, height) << (8 * (i % 4));
            bool wraps = x + 1 == width;
            x = wraps ? 0 : x + 1;
            y += uint(wraps);
        }
        target_vectors[GLOBAL_X] = v;
    }
    if (GLOBAL_X == 0)
        for (uint i = pixels / 16 * 16; i < pixels; i++)
            store_byte(i, edge_at(i % width, i / width, width, height));
}
