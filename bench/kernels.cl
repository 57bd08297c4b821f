/* The benchmarks' kernels. Each takes an input, an output and two numbers, and gives the same
 * result on any one-dimensional grid. */

#define GRAY_GROUP_LIMIT 256
#define WINDOW_SIDE 21
#define MATRIX_TILE 16
#define FOLDED_VECTORS 16

FUNCTION uint least(uint a, uint b)
{
    return a < b ? a : b;
}

/* Takes the low byte of each. */
FUNCTION uint gray_of(uint blue, uint green, uint red)
{
    return ((blue & 255) * 3735 + (green & 255) * 19235 + (red & 255) * 9798 + 16384) >> 15;
}

/* Of the four pixels in three words, packed into one. */
FUNCTION uint grays_of(uint a, uint b, uint c)
{
    return gray_of(a, a >> 8, a >> 16) | gray_of(a >> 24, b, b >> 8) << 8 |
           gray_of(b >> 16, b >> 24, c) << 16 | gray_of(c >> 8, c >> 16, c >> 24) << 24;
}

FUNCTION void convert_pixel(GLOBAL const uchar *bgr, GLOBAL uchar *gray, uint pixel)
{
    GLOBAL const uchar *bytes = bgr + 3 * pixel;
    gray[pixel] = (uchar)gray_of(bytes[0], bytes[1], bytes[2]);
}

KERNEL gray_narrow(GLOBAL const uchar *bgr, GLOBAL uchar *gray, uint first, uint end)
{
    for (uint pixel = first + GLOBAL_X; pixel < end; pixel += GLOBAL_SIZE_X)
        convert_pixel(bgr, gray, pixel);
}

/* A thread makes 16 pixels from 48 bytes. They pass through local memory so that neighbouring
 * threads can load neighbouring vectors. `first` is a multiple of 16. */
KERNEL gray_wide(GLOBAL const uint4 *bgr, GLOBAL uint4 *gray, uint first, uint end)
{
    LOCAL_ARRAY uint4 tile[3 * GRAY_GROUP_LIMIT];
    const uint vectors = end / 16;
    for (uint at = first / 16 + GROUP_X * GROUP_SIZE_X; at < vectors; at += GLOBAL_SIZE_X) {
        /* Clamped rather than guarded: a branch would make each load wait for the one before. */
        const uint from = 3 * at + LOCAL_X;
        uint4 a = bgr[least(from, 3 * vectors - 1)];
        uint4 b = bgr[least(from + GROUP_SIZE_X, 3 * vectors - 1)];
        uint4 c = bgr[least(from + 2 * GROUP_SIZE_X, 3 * vectors - 1)];
        tile[LOCAL_X] = a;
        tile[LOCAL_X + GROUP_SIZE_X] = b;
        tile[LOCAL_X + 2 * GROUP_SIZE_X] = c;
        GROUP_BARRIER();
        a = tile[3 * LOCAL_X];
        b = tile[3 * LOCAL_X + 1];
        c = tile[3 * LOCAL_X + 2];
        if (at + LOCAL_X < vectors)
            gray[at + LOCAL_X] = UINT4(grays_of(a.x, a.y, a.z), grays_of(a.w, b.x, b.y),
                                       grays_of(b.z, b.w, c.x), grays_of(c.y, c.z, c.w));
        GROUP_BARRIER();
    }
    for (uint pixel = 16 * vectors + GLOBAL_X; pixel < end; pixel += GLOBAL_SIZE_X)
        convert_pixel((GLOBAL const uchar *)bgr, (GLOBAL uchar *)gray, pixel);
}

/* A group sums one window at a time. `shape` is the image's height * 65536 + its width. */
KERNEL sum_windows(GLOBAL const uchar *image, GLOBAL uint *sums, uint windows, uint shape)
{
    LOCAL_ARRAY uint pixels[WINDOW_SIDE * WINDOW_SIDE];
    LOCAL_ARRAY uint columns[WINDOW_SIDE];
    const uint width = shape & 65535;
    const uint height = shape >> 16;
    for (uint window = GROUP_X; window < windows; window += GROUPS_X) {
        const uint place = window * 0x9E3779B9U;
        const uint left = place % (width - WINDOW_SIDE);
        const uint top = (place >> 12) % (height - WINDOW_SIDE);
        for (uint i = LOCAL_X; i < WINDOW_SIDE * WINDOW_SIDE; i += GROUP_SIZE_X)
            pixels[i] = image[(top + i / WINDOW_SIDE) * width + left + i % WINDOW_SIDE];
        GROUP_BARRIER();
        for (uint x = LOCAL_X; x < WINDOW_SIDE; x += GROUP_SIZE_X) {
            uint sum = 0;
            for (uint y = 0; y < WINDOW_SIDE; y++)
                sum += pixels[y * WINDOW_SIDE + x];
            columns[x] = sum;
        }
        GROUP_BARRIER();
        if (LOCAL_X == 0) {
            uint sum = 0;
            for (uint x = 0; x < WINDOW_SIDE; x++)
                sum += columns[x];
            sums[window] = sum;
        }
    }
}

/* The two factors lie one after the other. Each 256 threads make a square of the product. */
KERNEL multiply_matrices(GLOBAL const float *factors, GLOBAL float *product, uint side, uint cells)
{
    for (uint cell = GLOBAL_X; cell < cells; cell += GLOBAL_SIZE_X) {
        const uint tile = cell / (MATRIX_TILE * MATRIX_TILE);
        const uint x = tile % (side / MATRIX_TILE) * MATRIX_TILE + cell % MATRIX_TILE;
        const uint y = tile / (side / MATRIX_TILE) * MATRIX_TILE + cell / MATRIX_TILE % MATRIX_TILE;
        GLOBAL const float *row = factors + y * side;
        GLOBAL const float *column = factors + cells + x;
        float sum = 0;
        for (int k = 0; k < (int)side; k++)
            sum += row[k] * column[k * (int)side];
        product[y * side + x] = sum;
    }
}

/* Reads the whole frame, and writes this pass's `count` digests of it. */
KERNEL fold_frame(GLOBAL const uint4 *frame, GLOBAL uint *digests, uint count, uint pass)
{
    const uint salt = pass * 0x9E3779B9U;
    for (uint i = GLOBAL_X; i < count; i += GLOBAL_SIZE_X) {
        uint sum = 0;
        for (uint part = 0; part < FOLDED_VECTORS; part++) {
            const uint4 v = frame[part * count + i];
            sum += (v.x ^ salt) + (v.y ^ salt) + (v.z ^ salt) + (v.w ^ salt);
        }
        digests[pass * count + i] = sum;
    }
}

FUNCTION uint scramble(uint word, uint stage)
{
    return (word ^ word >> 15) * 0x2C1B3C6DU + stage;
}

KERNEL scramble_words(GLOBAL const uint4 *source, GLOBAL uint4 *target, uint count, uint stage)
{
    for (uint i = GLOBAL_X; i < count; i += GLOBAL_SIZE_X) {
        const uint4 v = source[i];
        target[i] = UINT4(scramble(v.x, stage), scramble(v.y, stage), scramble(v.z, stage),
                          scramble(v.w, stage));
    }
}
