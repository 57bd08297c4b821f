/* Gray conversion and the Sobel filter, in the dialect of support/kernel_dialect.h.
 *
 * The input and the output may be host memory across a link, so neighbouring threads move
 * neighbouring 16-byte vectors of them, each once. A frame is one run of pixels, whatever its
 * width. Thread i takes vector i, and the first thread also takes the pixels after the last whole
 * vector.
 */

/* filter.c launches no larger group. */
#define MAX_GROUP 256

FUNCTION uint byte_of(uint word, uint index)
{
    return (word >> (8 * index)) & 255;
}

FUNCTION uint pack(uint a, uint b, uint c, uint d)
{
    return a | b << 8 | c << 16 | d << 24;
}

FUNCTION uint gray_of_luma(uint luma, uint limited)
{
    return limited ? ((min(max(luma, 16u), 235u) - 16) * 255 + 109) / 219 : luma;
}

FUNCTION uint four_of_luma(uint word, uint limited)
{
    return pack(gray_of_luma(byte_of(word, 0), limited), gray_of_luma(byte_of(word, 1), limited),
                gray_of_luma(byte_of(word, 2), limited), gray_of_luma(byte_of(word, 3), limited));
}

KERNEL luma_to_gray(GLOBAL const uint4 *frame, GLOBAL uint4 *gray, uint pixels, uint limited)
{
    if (GLOBAL_X < pixels / 16) {
        uint4 v = frame[GLOBAL_X];
        gray[GLOBAL_X] = UINT4(four_of_luma(v.x, limited), four_of_luma(v.y, limited),
                               four_of_luma(v.z, limited), four_of_luma(v.w, limited));
    }
    if (GLOBAL_X == 0)
        for (uint i = pixels / 16 * 16; i < pixels; i++)
            ((GLOBAL uchar *)gray)[i] = gray_of_luma(((GLOBAL const uchar *)frame)[i], limited);
}

/* BT.601's weights, in 256ths. */
FUNCTION uint gray_of_colour(uint first, uint green, uint last, uint bgr)
{
    return ((bgr ? 29 : 77) * first + 150 * green + (bgr ? 77 : 29) * last + 128) >> 8;
}

FUNCTION uint four_of_colour(uint a, uint b, uint c, uint bgr)
{
    return pack(gray_of_colour(byte_of(a, 0), byte_of(a, 1), byte_of(a, 2), bgr),
                gray_of_colour(byte_of(a, 3), byte_of(b, 0), byte_of(b, 1), bgr),
                gray_of_colour(byte_of(b, 2), byte_of(b, 3), byte_of(c, 0), bgr),
                gray_of_colour(byte_of(c, 1), byte_of(c, 2), byte_of(c, 3), bgr));
}

KERNEL colour_to_gray(GLOBAL const uint4 *frame, GLOBAL uint4 *gray, uint pixels, uint bgr)
{
    /* Sixteen pixels are three vectors. Loading those directly would put neighbouring threads 48
     * bytes apart, so the group loads its share in order and deals it out afterwards. */
    LOCAL_ARRAY uint4 share[3 * MAX_GROUP];
    uint start = 3 * GROUP_X * GROUP_SIZE_X;
    for (uint turn = 0; turn < 3; turn++) {
        uint i = turn * GROUP_SIZE_X + LOCAL_X;
        if (start + i < pixels / 16 * 3)
            share[i] = frame[start + i];
    }
    GROUP_BARRIER();

    if (GLOBAL_X < pixels / 16) {
        uint4 a = share[3 * LOCAL_X], b = share[3 * LOCAL_X + 1], c = share[3 * LOCAL_X + 2];
        gray[GLOBAL_X] =
            UINT4(four_of_colour(a.x, a.y, a.z, bgr), four_of_colour(a.w, b.x, b.y, bgr),
                  four_of_colour(b.z, b.w, c.x, bgr), four_of_colour(c.y, c.z, c.w, bgr));
    }
    if (GLOBAL_X == 0) {
        for (uint i = pixels / 16 * 16; i < pixels; i++) {
            GLOBAL const uchar *pixel = (GLOBAL const uchar *)frame + 3 * i;
            ((GLOBAL uchar *)gray)[i] = gray_of_colour(pixel[0], pixel[1], pixel[2], bgr);
        }
    }
}

/* Half of |Gx| + |Gy|, at most 255. Beyond its borders the image repeats its outermost pixels. */
FUNCTION uint edge_at(GLOBAL const uchar *gray, uint x, uint y, uint width, uint height)
{
    uint above = (max(y, 1u) - 1) * width, row = y * width, below = min(y + 1, height - 1) * width;
    uint left = max(x, 1u) - 1, right = min(x + 1, width - 1);
    int falling = gray[below + right] - gray[above + left];
    int rising = gray[above + right] - gray[below + left];
    int across = falling + rising + 2 * (gray[row + right] - gray[row + left]);
    int down = falling - rising + 2 * (gray[below + x] - gray[above + x]);
    return min((uint)(abs(across) + abs(down)) / 2, 255u);
}

/* The four pixels from (*x, *y) on, which may span rows. Moves the position past them. */
FUNCTION uint four_edges(GLOBAL const uchar *gray, uint *x, uint *y, uint width, uint height)
{
    uint word = 0;
    for (uint i = 0; i < 4; i++) {
        word |= edge_at(gray, *x, *y, width, height) << (8 * i);
        uint wraps = *x + 1 == width;
        *x = wraps ? 0 : *x + 1;
        *y += wraps;
    }
    return word;
}

/* gray is the GPU's own memory, where its caches make single bytes cheap. */
KERNEL sobel(GLOBAL const uchar *gray, GLOBAL uint4 *edges, uint width, uint height)
{
    uint pixels = width * height;
    if (GLOBAL_X < pixels / 16) {
        uint x = GLOBAL_X * 16 % width, y = GLOBAL_X * 16 / width;
        uint4 v;
        v.x = four_edges(gray, &x, &y, width, height);
        v.y = four_edges(gray, &x, &y, width, height);
        v.z = four_edges(gray, &x, &y, width, height);
        v.w = four_edges(gray, &x, &y, width, height);
        edges[GLOBAL_X] = v;
    }
    if (GLOBAL_X == 0)
        for (uint i = pixels / 16 * 16; i < pixels; i++)
            ((GLOBAL uchar *)edges)[i] = edge_at(gray, i % width, i / width, width, height);
}
