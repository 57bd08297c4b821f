/* Ranges and rectangles move their own stale bytes, and no others. */
#include "suite.h"

TEST_EACH(the_gpu_gets_only_the_stale_part_of_a_range)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    ON_GPU(buffer, ZCB_READ, .offset = 101, .size = 50);
    COPIED(buffer, 50, 0);
    ON_GPU(buffer, ZCB_READ, .offset = 121, .size = 50);
    COPIED(buffer, 70, 0);
    ON_GPU(buffer, ZCB_READ);
    COPIED(buffer, SMALL, 0);
    ON_CPU(buffer, ZCB_WRITE, .offset = SMALL - 3, .size = 3);
    ON_GPU(buffer, ZCB_READ);
    COPIED(buffer, SMALL + 3, 0);
}

TEST_EACH(an_early_upload_follows_only_a_whole_write)
{
    zcb_buffer *buffer = FILLED(.size = SMALL, .flags = ZCB_UPLOAD_EARLY);
    COPIED(buffer, SMALL, 0);
    ON_GPU(buffer, ZCB_READ);
    ON_CPU(buffer, ZCB_READ);
    ON_CPU(buffer, ZCB_WRITE, .size = SMALL - 1);
    COPIED(buffer, SMALL, 0);
    for (size_t frame = 0; frame < FRAMES; frame++) {
        ON_CPU(buffer, ZCB_WRITE);
        COPIED(buffer, (2 + frame) * SMALL, 0);
        ON_QUEUE(frame % 2 ? rig.queue : rig.other_queue, buffer, ZCB_READ);
    }
    ON_CPU(buffer, ZCB_OVERWRITE);
    ON_CPU(buffer, ZCB_WRITE);
    ON_GPU(buffer, ZCB_OVERWRITE, .size = 64);
    ON_CPU(buffer, ZCB_READ);
    ON_GPU(buffer, ZCB_READ);
}

TEST_EACH(a_frame_goes_through_in_bands)
{
    const size_t band = SMALL / 4;
    zcb_buffer *input = ALLOC(.size = SMALL, .flow = ZCB_TO_GPU, .gpu_use = ZCB_USE_ONCE);
    zcb_buffer *output = ALLOC(.size = SMALL, .flow = ZCB_TO_CPU, .gpu_use = ZCB_USE_ONCE);
    for (size_t frame = 1; frame <= FRAMES; frame++) {
        ON_CPU(input, ZCB_OVERWRITE);
        for (size_t at = 0; at < SMALL; at += band) {
            ON_GPU(input, ZCB_READ, .offset = at, .size = band);
            ON_GPU(output, ZCB_OVERWRITE, .offset = at, .size = band);
        }
        ON_CPU(output, ZCB_READ);
        COPIED(input, frame * SMALL, 0);
        COPIED(output, 0, frame * SMALL);
    }
}

TEST_EACH(the_cpu_gets_only_the_stale_part_of_a_range)
{
    zcb_buffer *buffer = ALLOC(.size = SMALL);
    ON_GPU(buffer, ZCB_OVERWRITE);
    ON_CPU(buffer, ZCB_READ, .offset = 101, .size = 50);
    COPIED(buffer, 0, 50);
    ON_CPU(buffer, ZCB_READ, .offset = 121, .size = 50);
    COPIED(buffer, 0, 70);
    ON_CPU(buffer, ZCB_READ);
    COPIED(buffer, 0, SMALL);
}

TEST_EACH(an_overwrite_keeps_the_bytes_outside_its_range)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    ON_GPU(buffer, ZCB_OVERWRITE, .offset = 33, .size = 100);
    ON_CPU(buffer, ZCB_OVERWRITE, .offset = 50, .size = 10);
    COPIED(buffer, 0, 0);
    ON_CPU(buffer, ZCB_READ);
    COPIED(buffer, 0, 90);
    ON_GPU(buffer, ZCB_READ);
    COPIED(buffer, SMALL - 90, 90);
}

TEST_EACH(a_rectangle_moves_only_its_rows)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    ON_GPU(buffer, ZCB_WRITE, .offset = 35, .size = 7, .rows = 10, .pitch = 40);
    COPIED(buffer, 70, 0);
    ON_CPU(buffer, ZCB_READ, .offset = 35, .size = 7, .rows = 4, .pitch = 40);
    COPIED(buffer, 70, 28);
    ON_CPU(buffer, ZCB_READ);
    COPIED(buffer, 70, 70);
    ON_GPU(buffer, ZCB_READ);
    COPIED(buffer, SMALL, 70);
}

TEST_EACH(a_rectangle_may_end_on_the_last_byte)
{
    zcb_buffer *buffer = FILLED(.size = 500);
    ON_GPU(buffer, ZCB_WRITE, .offset = 95, .size = 5, .rows = 5, .pitch = 100);
    ON_CPU(buffer, ZCB_WRITE, .offset = 90, .size = 10, .rows = 2, .pitch = 400);
    ON_GPU(buffer, ZCB_READ);
    ON_CPU(buffer, ZCB_READ);
}

TEST_EACH(the_sides_own_alternate_bytes)
{
    zcb_buffer *buffer = FILLED(.size = SMALL);
    for (int frame = 0; frame < 2; frame++) {
        ON_GPU(buffer, ZCB_OVERWRITE, .size = 1, .rows = SMALL / 2, .pitch = 2);
        ON_CPU(buffer, ZCB_OVERWRITE, .offset = 1, .size = 1, .rows = SMALL / 2, .pitch = 2);
        ON_GPU(buffer, ZCB_READ);
        ON_CPU(buffer, ZCB_READ);
    }
}

TEST_EACH(many_scattered_changes_all_arrive)
{
    zcb_buffer *buffer = FILLED(.size = 4 * SMALL);
    ON_GPU(buffer, ZCB_OVERWRITE);
    size_t changed = 0;
    for (size_t at = 0, step = 3; at + 2 <= 4 * SMALL; at += step, step = 3 + at % 31) {
        ON_CPU(buffer, ZCB_OVERWRITE, .offset = at, .size = 2);
        changed += 2;
    }
    ON_GPU(buffer, ZCB_READ);
    ON_CPU(buffer, ZCB_READ);
    COPIED(buffer, changed, 4 * SMALL - changed);
}

TEST_EACH(a_rectangle_takes_the_pitch_of_its_plane)
{
    zcb_buffer *image = FILLED(.planes = {{30, 8, 32, 0}, {10, 8, 16, 0}});
    size_t second = zcb_buffer_plane(image, 1)->offset;
    ON_GPU(image, ZCB_WRITE, .offset = 34, .size = 5, .rows = 3);
    ON_GPU(image, ZCB_WRITE, .offset = second + 17, .size = 4, .rows = 6);
    ON_CPU(image, ZCB_READ);
    COPIED(image, 39, 39);
}

TEST_EACH(allocation_rounds_the_pitch_up_for_both_sides)
{
    zcb_buffer *image = ALLOC(.planes = {{641, 480, 0, 0}}, .pitch_alignment = 64);
    const zcb_plane *plane = zcb_buffer_plane(image, 0);
    CHECK(plane->row_bytes == 641 && plane->rows == 480 && plane->offset == 0);
    assert_int_equal(plane->pitch, 704);
    CHECK(zcb_buffer_size(image) >= 479 * 704 + 641 && zcb_buffer_size(image) <= (size_t)480 * 704);
    CHECK(!zcb_buffer_plane(image, 1) && !zcb_buffer_plane(image, SIZE_MAX));

    ON_CPU(image, ZCB_OVERWRITE);
    ON_GPU(image, ZCB_WRITE, .offset = 640, .size = 1, .rows = 480);
    ON_CPU(image, ZCB_READ, .offset = 638, .size = 3, .rows = 480);
}

TEST_EACH(planes_follow_one_another_by_default)
{
    zcb_buffer *image =
        FILLED(.planes = {{20, 10, 0, 0}, {10, 5, 0, 0}, {10, 5, 0, 0}, {3, 1, 0, 0}});
    const size_t offsets[] = {0, 200, 250, 300};
    for (size_t i = 0; i < ZCB_MAX_PLANES; i++) {
        const zcb_plane *plane = zcb_buffer_plane(image, i);
        CHECK(plane && plane->offset == offsets[i] && plane->pitch == plane->row_bytes);
    }
    CHECK(zcb_buffer_size(image) == 303 && !zcb_buffer_plane(image, ZCB_MAX_PLANES));
    ON_GPU(image, ZCB_WRITE);
    ON_CPU(image, ZCB_READ);
}

TEST_EACH(a_wrapped_tight_image_keeps_its_pitch_or_is_refused)
{
    uint8_t *pixels = pages((size_t)641 * 480);
    zcb_buffer *image = NULL;
    REFUSED(ZCB_ERR_INVALID, "pitch",
            zcb_wrap(rig.device, pixels,
                     CONFIGURED(.planes = {{641, 480, 0, 0}}, .pitch_alignment = 64), &image));

    image = unless_refused(TRY_WRAP(pixels, .planes = {{641, 480, 0, 0}}), "an odd size");
    assert_int_equal(zcb_buffer_plane(image, 0)->pitch, 641);
    ON_GPU(image, ZCB_WRITE, .offset = 640, .size = 1, .rows = 480);
    release_into(image, pixels);
}

TEST_EACH(padded_nv12_keeps_each_planes_offset_and_pitch)
{
    const size_t size = 3732480;
    const size_t chroma = 2488320;
    uint8_t *frame = pages(size);
    zcb_buffer *image =
        TRY_WRAP(frame, .size = size, .planes = {{1920, 1080, 2304, 0}, {1920, 540, 2304, chroma}});
    const zcb_plane *plane = zcb_buffer_plane(unless_refused(image, "gaps between rows"), 1);
    CHECK(plane->offset == chroma && plane->pitch == 2304 && plane->rows == 540);

    ON_GPU(image, ZCB_WRITE, .offset = 1919, .size = 1, .rows = 1080);
    ON_GPU(image, ZCB_WRITE, .offset = chroma, .size = 1, .rows = 540);
    release_into(image, frame);
}

TEST_EACH(small_neighbours_keep_their_own_bytes)
{
    zcb_buffer *buffers[4];
    for (size_t i = 0; i < COUNT(buffers); i++)
        buffers[i] = FILLED(.size = 100);
    for (size_t frame = 0; frame < FRAMES; frame++) {
        zcb_use cpu = ZCB_USE(buffers[frame + 1], ZCB_WRITE);
        OK(zcb_cpu_begin(&cpu));
        ON_GPU(buffers[frame], ZCB_WRITE);
        cpu_work(&cpu);
        ON_CPU(buffers[frame], ZCB_READ);
        OK(zcb_cpu_end(&cpu));
    }
    for (size_t i = 0; i < COUNT(buffers); i++) {
        ON_GPU(buffers[i], ZCB_READ);
        ON_CPU(buffers[i], ZCB_READ);
    }
}
