/* Runs a target without libFuzzer, on its seeds and on a fixed series of changes to them. */
#include <string.h>

#include "target.h"

#define USAGE "usage: %s --rounds COUNT | --write-seeds FOLDER | --replay FILE\n"

typedef struct sample {
    size_t size;
    uint8_t bytes[FUZZ_MAX_BYTES];
} sample;

/* xorshift64. */
static size_t random_below(size_t limit)
{
    static uint64_t state = 88172645463325252U;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return limit ? (size_t)(state % limit) : 0;
}

/* Puts `added` bytes in the place of `removed` ones, if they fit. */
static void splice(sample *input, size_t at, size_t removed, const void *bytes, size_t added)
{
    removed = removed < input->size - at ? removed : input->size - at;
    if (input->size - removed + added > sizeof input->bytes)
        return;
    memmove(input->bytes + at + added, input->bytes + at + removed, input->size - at - removed);
    memcpy(input->bytes + at, bytes, added);
    input->size = input->size - removed + added;
}

/* Most changes keep the length, or a binary format would seldom stay whole. */
static void mutate(sample *input)
{
    static const char *const words[] = {" ", "\t",   "\r",           "\n",       "#",         "%n",
                                        "-", "\x1b", "\xEF\xBB\xBF", "\xC2\xA0", "4294967296"};
    static const uint64_t numbers[] = {0, 1, 5, INT32_MAX, INT64_MAX, 1ULL << 63, UINT64_MAX};
    size_t at = random_below(input->size);
    size_t kind = random_below(16);
    if (kind < 6) {
        splice(input, at, 1, &(uint8_t){(uint8_t)random_below(kind < 3 ? 16 : 256)}, 1);
    } else if (kind < 8) {
        splice(input, at, 1, &(uint8_t){(uint8_t)(input->bytes[at] ^ 1U << random_below(8))}, 1);
    } else if (kind < 11) {
        splice(input, at - at % 8, 8, &numbers[random_below(sizeof numbers / sizeof *numbers)], 8);
    } else if (kind < 13) {
        const char *word = words[random_below(sizeof words / sizeof *words)];
        splice(input, at, kind == 11 ? strlen(word) : 0, word, strlen(word));
    } else if (kind == 13) {
        splice(input, at, 1 + random_below(at % 2 ? 8 : input->size), "", 0);
    } else {
        static uint8_t part[FUZZ_MAX_BYTES];
        size_t from = random_below(input->size);
        size_t length = random_below(input->size - from + 1);
        memcpy(part, input->bytes + from, length);
        splice(input, at, kind == 14 ? length : 0, part, length);
    }
}

/* From a block of the exact size, so that AddressSanitizer sees a read beyond it. */
static bool parse(const sample *input)
{
    uint8_t *copy = malloc(input->size ? input->size : 1);
    PROMISE(copy);
    bool accepted = fuzz_parse(memcpy(copy, input->bytes, input->size), input->size);
    free(copy);
    return accepted;
}

static bool load_seed(size_t index, sample *input)
{
    input->size = fuzz_seed(index, input->bytes);
    return input->size > 0;
}

static void run_rounds(size_t rounds)
{
    sample input;
    size_t seeds = 0;
    for (; load_seed(seeds, &input); seeds++)
        PROMISE(parse(&input));
    size_t accepted = 0;
    for (size_t round = 0; round < rounds; round++) {
        load_seed(random_below(seeds), &input);
        for (size_t changes = 1 + random_below(4); changes > 0; changes--)
            mutate(&input);
        accepted += parse(&input);
    }
    printf("%zu seeds; %zu of %zu changed inputs were accepted\n", seeds, accepted, rounds);
    PROMISE(accepted > 0 && accepted < rounds);
}

static void write_seeds(const char *folder)
{
    sample input;
    for (size_t i = 0; load_seed(i, &input); i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/seed-%zu", folder, i);
        FILE *file = fopen(path, "wb");
        PROMISE(file && fwrite(input.bytes, input.size, 1, file) == 1 && fclose(file) == 0);
    }
}

static void replay(const char *path)
{
    sample input;
    FILE *file = fopen(path, "rb");
    PROMISE(file);
    input.size = fread(input.bytes, 1, sizeof input.bytes, file);
    PROMISE(fclose(file) == 0);
    puts(parse(&input) ? "accepted" : "refused");
}

int main(int argc, char **argv)
{
    const char *mode = argc == 3 ? argv[1] : "";
    if (strcmp(mode, "--rounds") == 0) {
        run_rounds(strtoul(argv[2], NULL, 10));
    } else if (strcmp(mode, "--write-seeds") == 0) {
        write_seeds(argv[2]);
    } else if (strcmp(mode, "--replay") == 0) {
        replay(argv[2]);
    } else {
        fprintf(stderr, USAGE, argv[0]);
        return 2;
    }
    return 0;
}
