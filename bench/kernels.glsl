/* The twins of kernels.cl, which describes them. */

#define GRAY_GROUP_LIMIT 256
#define WINDOW_SIDE 21
#define MATRIX_TILE 16
#define FOLDED_VECTORS 16

uint gray_of(uint blue, uint green, uint red)
{
    return ((blue & 255) * 3735 + (green & 255) * 19235 + (red & 255) * 9798 + 16384) >> 15;
}

uint grays_of(uint a, uint b, uint c)
{
    return gray_of(a, a >> 8, a >> 16) | gray_of(a >> 24, b, b >> 8) << 8 |
           gray_of(b >> 16, b >> 24, c) << 16 | gray_of(c >> 8, c >> 16, c >> 24) << 24;
}

KERNEL gray_narrow(uint first, uint end)
{
    for (uint pixel = first + GLOBAL_X; pixel < end; pixel += GLOBAL_SIZE_X)
        store_byte(pixel, gray_of(load_byte(3 * pixel), load_byte(3 * pixel + 1),
                                  load_byte(3 * pixel + 2)));
}

shared uvec4 tile[3 * GRAY_GROUP_LIMIT];

KERNEL gray_wide(uint first, uint end)
{
    const uint vectors = end / 16;
    for (uint at = first / 16 + GROUP_X * GROUP_SIZE_X; at < vectors; at += GLOBAL_SIZE_X) {
        const uint from = 3 * at + LOCAL_X;
        uvec4 a = source_vectors[min(from, 3 * vectors - 1)];
        uvec4 b = source_vectors[min(from + GROUP_SIZE_X, 3 * vectors - 1)];
        uvec4 c = source_vectors[min(from + 2 * GROUP_SIZE_X, 3 * vectors - 1)];
        tile[LOCAL_X] = a;
        tile[LOCAL_X + GROUP_SIZE_X] = b;
        tile[LOCAL_X + 2 * GROUP_SIZE_X] = c;
        barrier();
        a = tile[3 * LOCAL_X];
        b = tile[3 * LOCAL_X + 1];
        c = tile[3 * LOCAL_X + 2];
        if (at + LOCAL_X < vectors)
            target_vectors[at + LOCAL_X] = uvec4(grays_of(a.x, a.y, a.z), grays_of(a.w, b.x, b.y),
                                                 grays_of(b.z, b.w, c.x), grays_of(c.y, c.z, c.w));
        barrier();
    }
    gray_narrow(16 * vectors, end);
}

shared uint pixels[WINDOW_SIDE * WINDOW_SIDE];
shared uint columns[WINDOW_SIDE];

KERNEL sum_windows(uint windows, uint shape)
{
    const uint width = shape & 65535;
    const uint height = shape >> 16;
    for (uint window = GROUP_X; window < windows; window += GROUPS_X) {
        const uint place = window * 0x9E3779B9U;
        const uint left = place % (width - WINDOW_SIDE);
        const uint top = (place >> 12) % (height - WINDOW_SIDE);
        for (uint i = LOCAL_X; i < WINDOW_SIDE * WINDOW_SIDE; i += GROUP_SIZE_X)
            pixels[i] = load_byte((top + i / WINDOW_SIDE) * width + left + i % WINDOW_SIDE);
        barrier();
        for (uint x = LOCAL_X; x < WINDOW_SIDE; x += GROUP_SIZE_X) {
            uint sum = 0;
            for (uint y = 0; y < WINDOW_SIDE; y++)
                sum += pixels[y * WINDOW_SIDE + x];
            columns[x] = sum;
        }
        barrier();
        if (LOCAL_X == 0) {
            uint sum = 0;
            for (uint x = 0; x < WINDOW_SIDE; x++)
                sum += columns[x];
            target_words[window] = sum;
        }
    }
}

KERNEL multiply_matrices(uint side, uint cells)
{
    const uint across = side / MATRIX_TILE;
    for (uint cell = GLOBAL_X; cell < cells; cell += GLOBAL_SIZE_X) {
        const uint square = cell / (MATRIX_TILE * MATRIX_TILE);
        const uint x = square % across * MATRIX_TILE + cell % MATRIX_TILE;
        const uint y = square / across * MATRIX_TILE + cell / MATRIX_TILE % MATRIX_TILE;
        float sum = 0;
        for (uint k = 0; k < side; k++)
            sum += source_floats[y * side + k] * source_floats[cells + k * side + x];
        target_floats[y * side + x] = sum;
    }
}

KERNEL fold_frame(uint count, uint pass)
{
    const uint salt = pass * 0x9E3779B9U;
    for (uint i = GLOBAL_X; i < count; i += GLOBAL_SIZE_X) {
        uint sum = 0;
        for (uint part = 0; part < FOLDED_VECTORS; part++) {
            const uvec4 v = source_vectors[part * count + i] ^ salt;
            sum += v.x + v.y + v.z + v.w;
        }
        target_words[pass * count + i] = sum;
    }
}

KERNEL scramble_words(uint count, uint stage)
{
    for (uint i = GLOBAL_X; i < count; i += GLOBAL_SIZE_X) {
        const uvec4 v = source_vectors[i];
        target_vectors[i] = (v ^ v >> 15) * 0x2C1B3C6DU + stage;
    }
}
