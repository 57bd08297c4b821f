/* Wrapped file mappings, and other memory that cannot be written. */
#include "suite.h"

static void close_file(void *file)
{
    CHECK(fclose(file) == 0);
}

/* A file of zeros with a new pattern at the start of each 64th. */
static int marked_file(size_t size)
{
    FILE *file = tmpfile();
    CHECK(file && ftruncate(fileno(file), (off_t)size) == 0);
    defer(close_file, file);
    for (size_t at = 0; at < size; at += size / 64) {
        uint8_t mark[64];
        pattern_fill(mark, sizeof mark);
        CHECK(pwrite(fileno(file), mark, sizeof mark, (off_t)at) == sizeof mark);
    }
    return fileno(file);
}

/* Replaces memory from pages(), which is unmapped after the test. */
static void map_at(uint8_t *address, size_t size, int protection, int sharing, int file)
{
    CHECK(mmap(address, size, protection, sharing | MAP_FIXED, file, 0) == address);
}

static void read_mapped_weights(int sharing)
{
    const size_t size = 8 * MIB;
    const size_t header = 4128;
    require_support(0, true);
    uint8_t *mapping = pages(size);
    map_at(mapping, size, PROT_READ, sharing, marked_file(size));
    zcb_desc *desc = CONFIGURED(.size = size - header, .flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_ONCE,
                                .flags = ZCB_ACCEPT_OFFSET);

    /* The first wrap runs the proof, whose memory is not this file's. */
    release(unless_refused(try_wrap(rig.device, mapping + header, desc), "a read-only file"));
    size_t before = anonymous_bytes();
    zcb_buffer *weights = NULL;
    OK(zcb_wrap(rig.device, mapping + header, desc, &weights));
    zcb_use use = ZCB_USE(weights, ZCB_READ);
    OK(gpu_begin(rig.queue, &use, 1));
    OK(gpu_end(rig.queue, &use, 1));
    witness_check();
    size_t after = anonymous_bytes();
    model_add(weights, mapping + header);
    defer(release, weights);

    zcb_buffer_info info = info_of(weights);
    CHECK(info.flags & ZCB_READ_ONLY);
    if (info.verdict == ZCB_SHARED && after > before + size / 2)
        FAIL("a shared file of %zu bytes took %zu of anonymous memory", size, after - before);
    ON_GPU(weights, ZCB_READ, .offset = size / 64 - header, .size = 8, .rows = 63,
           .pitch = size / 64);
    ON_CPU(weights, ZCB_READ);
    COPIED(weights, size - header, 0);
}

TEST_EACH(a_shared_read_only_file_is_read_and_not_held_twice)
{
    read_mapped_weights(MAP_SHARED);
}

TEST_EACH(a_private_read_only_file_is_read_and_not_held_twice)
{
    read_mapped_weights(MAP_PRIVATE);
}

TEST_EACH(a_result_reaches_a_file_through_its_mapping)
{
    size_t size = page_size();
    uint8_t *mapping = pages(size);
    int file = marked_file(size);
    map_at(mapping, size, PROT_READ | PROT_WRITE, MAP_SHARED, file);
    zcb_buffer *buffer = unless_refused(TRY_WRAP(mapping, .size = size), "a writable file");
    ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
    release_into(buffer, mapping);

    uint8_t stored[SMALL];
    CHECK(pread(file, stored, SMALL, 0) == SMALL);
    check_bytes(stored, mapping, SMALL, "the file", 0);
}

TEST_EACH(another_file_at_the_same_address_shows_its_own_bytes)
{
    size_t size = 64 * page_size();
    uint8_t *address = pages(size);
    for (int round = 0; round < FRAMES; round++) {
        map_at(address, size, PROT_READ, MAP_PRIVATE, marked_file(size));
        zcb_buffer *buffer = TRY_WRAP(address, .size = size, .flow = ZCB_TO_GPU);
        ON_GPU(unless_refused(buffer, "a read-only file"), ZCB_READ, .size = 4, .rows = 64,
               .pitch = size / 64);
        release(buffer);
    }
}

TEST_EACH(new_pages_at_the_same_address_show_their_own_bytes)
{
    size_t size = page_size();
    uint8_t *address = pages(size);
    for (int round = 0; round < FRAMES; round++) {
        map_at(address, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
        pattern_fill(address, size);
        zcb_buffer *buffer = WRAP(address, .size = size);
        ON_GPU(buffer, ZCB_WRITE, .size = SMALL);
        release_into(buffer, address);
    }
}

TEST_EACH(neither_side_may_write_a_read_only_buffer)
{
    zcb_buffer *buffer = WRAP(pages(page_size()), .size = page_size(), .flags = ZCB_READ_ONLY);
    for (zcb_access access = ZCB_WRITE; access <= ZCB_OVERWRITE; access++) {
        zcb_use use = ZCB_USE(buffer, access);
        REFUSED(ZCB_ERR_BAD_MEMORY, "read-only|READ_ONLY", zcb_cpu_begin(&use));
        REFUSED(ZCB_ERR_BAD_MEMORY, "read-only|READ_ONLY", gpu_begin(rig.queue, &use, 1));
    }
    ON_GPU(buffer, ZCB_READ, .size = SMALL);
    ON_CPU(buffer, ZCB_READ);
}

TEST_EACH(an_outside_party_may_write_behind_a_read_only_mapping)
{
    size_t size = page_size();
    uint8_t *mapping = pages(size);
    int file = marked_file(size);
    map_at(mapping, size, PROT_READ, MAP_SHARED, file);
    zcb_buffer *buffer = TRY_WRAP(mapping, .size = size, .flags = ZCB_READ_ONLY);
    unless_refused(buffer, "a read-only file");
    for (int frame = 0; frame < FRAMES; frame++) {
        zcb_use loan = ZCB_USE(buffer, ZCB_WRITE);
        OK(zcb_outside_begin(&loan, ZCB_FOREVER));
        pattern_fill(model_of(buffer), SMALL);
        CHECK(pwrite(file, model_of(buffer), SMALL, 0) == SMALL);
        OK(zcb_outside_end(&loan, -1));
        ON_GPU(buffer, ZCB_READ, .size = SMALL);
    }
}
