#include "model.h"

#include "gate.h"
#include "pattern.h"
#include "rig.h"
#include "witness.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    GROUP_SIZE = 32,
    MAX_GROUPS = 256,
    WIDEST = 64,
};

static struct {
    const zcb_buffer *buffer;
    uint8_t *bytes;
} models[2048];
static size_t model_count;
static pthread_mutex_t models_lock = PTHREAD_MUTEX_INITIALIZER;

typedef struct kernel {
    const char *name;
    runner_kernel *loaded;
} kernel;

static kernel fill_rows = {"fill_rows", NULL};
static kernel add_rows = {"add_rows", NULL};
static kernel invert_wide = {"invert_wide", NULL};
static pthread_mutex_t launch_lock = PTHREAD_MUTEX_INITIALIZER;

void model_add(const zcb_buffer *buffer, const void *contents)
{
    uint8_t *bytes = calloc(zcb_buffer_size(buffer), 1);
    CHECK(bytes);
    if (contents)
        memcpy(bytes, contents, zcb_buffer_size(buffer));
    pthread_mutex_lock(&models_lock);
    bool has_room = model_count < COUNT(models);
    if (has_room) {
        models[model_count].buffer = buffer;
        models[model_count++].bytes = bytes;
    }
    pthread_mutex_unlock(&models_lock);
    CHECK(has_room);
}

static uint8_t *look_up(const zcb_buffer *buffer, bool and_remove)
{
    uint8_t *bytes = NULL;
    pthread_mutex_lock(&models_lock);
    for (size_t i = 0; i < model_count && !bytes; i++) {
        if (models[i].buffer != buffer)
            continue;
        bytes = models[i].bytes;
        if (and_remove)
            models[i] = models[--model_count];
    }
    pthread_mutex_unlock(&models_lock);
    CHECK(bytes);
    return bytes;
}

uint8_t *model_of(const zcb_buffer *buffer)
{
    return look_up(buffer, false);
}

uint8_t *model_take(const zcb_buffer *buffer)
{
    return look_up(buffer, true);
}

void model_forget_all(void)
{
    while (model_count)
        free(models[--model_count].bytes);
}

static size_t pitch_at(const zcb_buffer *buffer, size_t offset)
{
    const zcb_plane *plane = NULL;
    for (size_t i = 0; (plane = zcb_buffer_plane(buffer, i)); i++)
        if (offset >= plane->offset && offset < plane->offset + plane->rows * plane->pitch)
            return plane->pitch;
    FAIL("no plane holds byte %zu", offset);
}

/* The rectangles that a use covers, with offsets from the buffer's start. */
static size_t areas_of(const zcb_use *use, zcb_plane areas[ZCB_MAX_PLANES])
{
    size_t count = 0;
    if (use->rows) {
        size_t pitch = use->pitch ? use->pitch : pitch_at(use->buffer, use->offset);
        areas[0] = (zcb_plane){use->size, use->rows, pitch, use->offset};
        return 1;
    }
    for (const zcb_plane *plane; !use->size && (plane = zcb_buffer_plane(use->buffer, count));)
        areas[count++] = *plane;
    if (count)
        return count;
    size_t size = use->size ? use->size : zcb_buffer_size(use->buffer) - use->offset;
    areas[0] = (zcb_plane){size, 1, size, use->offset};
    return 1;
}

static uint32_t amount_for(uint32_t seed)
{
    return 1 + seed % 255;
}

/* `first` is the area's first byte. */
static void write_area(uint8_t *first, const zcb_plane *area, zcb_access access, uint32_t seed)
{
    for (size_t row = 0; row < area->rows; row++) {
        uint8_t *bytes = first + row * area->pitch;
        for (size_t i = 0; i < area->row_bytes; i++)
            bytes[i] = access == ZCB_WRITE ? (uint8_t)(bytes[i] + amount_for(seed))
                                           : pattern_byte(seed, row * area->row_bytes + i);
    }
}

void cpu_work(const zcb_use *use)
{
    CHECK(use->data);
    uint8_t *model = model_of(use->buffer);
    zcb_plane areas[ZCB_MAX_PLANES];
    for (size_t i = 0, count = areas_of(use, areas); i < count; i++) {
        const zcb_plane *area = &areas[i];
        uint8_t *real = (uint8_t *)use->data + (area->offset - use->offset);
        for (size_t row = 0; use->access != ZCB_OVERWRITE && row < area->rows; row++) {
            size_t at = area->offset + row * area->pitch;
            check_bytes(real + row * area->pitch, model + at, area->row_bytes, "what the CPU read",
                        at);
        }
        if (use->access != ZCB_READ) {
            uint32_t seed = pattern_new_seed();
            write_area(real, area, use->access, seed);
            write_area(model + area->offset, area, use->access, seed);
        }
    }
}

/* A kernel's view of a rectangle. */
typedef struct operand {
    runner_arg memory;
    uint32_t offset;
    uint32_t pitch;
} operand;

static operand in_buffer(const zcb_use *use, const zcb_plane *area)
{
    size_t byte_zero = use->handle ? use->handle_offset - use->offset : 0;
    runner_arg memory = RUNNER_BUFFER(*use);
    memory.unbracketed = !use->token;
    if (!use->token && use->handle)
        memory = RUNNER_VALUE(use->handle);
    return (operand){memory, (uint32_t)(byte_zero + area->offset), (uint32_t)area->pitch};
}

static operand in_native(void *const *memory, size_t offset, size_t pitch)
{
    return (operand){RUNNER_VALUE(*memory), (uint32_t)offset, (uint32_t)pitch};
}

/* Clover reads a held launch's arguments only when it runs, so each needs a kernel of its own. */
static runner_kernel *instance_of(kernel *code)
{
    if (gate_is_closed() && mentions(rig.info.driver, "OpenCL 1.1 Mesa"))
        return runner_find(rig.runner, code->name);
    if (!code->loaded)
        code->loaded = runner_find(rig.runner, code->name);
    return code->loaded;
}

static void launch(void *queue, kernel *code, size_t items, const runner_arg *args, size_t count)
{
    size_t groups = items / GROUP_SIZE + 1;
    runner_grid grid = {{groups < MAX_GROUPS ? (unsigned)groups : MAX_GROUPS}, {GROUP_SIZE}};
    pthread_mutex_lock(&launch_lock);
    runner_kernel *instance = instance_of(code);
    bool launched = instance && runner_launch(rig.runner, queue, instance, grid, args, count);
    pthread_mutex_unlock(&launch_lock);
    if (!launched)
        FAIL("cannot launch a kernel: %s", runner_error());
}

static void launch_fill(void *queue, operand to, const zcb_plane *area, uint32_t seed)
{
    uint32_t row_bytes = (uint32_t)area->row_bytes;
    uint32_t rows = (uint32_t)area->rows;
    runner_arg args[] = {to.memory,
                         RUNNER_VALUE(to.offset),
                         RUNNER_VALUE(to.pitch),
                         RUNNER_VALUE(row_bytes),
                         RUNNER_VALUE(rows),
                         RUNNER_VALUE(seed)};
    launch(queue, &fill_rows, area->row_bytes * area->rows, args, COUNT(args));
}

static void launch_add(void *queue, operand from, operand to, const zcb_plane *area,
                       uint32_t amount)
{
    uint32_t row_bytes = (uint32_t)area->row_bytes;
    uint32_t rows = (uint32_t)area->rows;
    runner_arg args[] = {from.memory,
                         to.memory,
                         RUNNER_VALUE(from.offset),
                         RUNNER_VALUE(from.pitch),
                         RUNNER_VALUE(to.offset),
                         RUNNER_VALUE(to.pitch),
                         RUNNER_VALUE(row_bytes),
                         RUNNER_VALUE(rows),
                         RUNNER_VALUE(amount)};
    launch(queue, &add_rows, area->row_bytes * area->rows, args, COUNT(args));
}

static void launch_invert(void *queue, operand data, uint32_t size)
{
    runner_arg args[] = {data.memory, RUNNER_VALUE(data.offset), RUNNER_VALUE(size)};
    launch(queue, &invert_wide, size / WIDEST, args, COUNT(args));
}

void model_load_kernels(void)
{
    fill_rows.loaded = add_rows.loaded = invert_wide.loaded = NULL;

    void *memory = rig.native->memory_create(WIDEST);
    operand scratch = in_native(&memory, 0, WIDEST);
    zcb_plane area = {.row_bytes = WIDEST, .rows = 1};
    launch_fill(rig.queue, scratch, &area, 0);
    launch_add(rig.queue, scratch, scratch, &area, 1);
    launch_invert(rig.queue, scratch, WIDEST);
    witness_check();
    rig.native->memory_destroy(memory);
}

static void gpu_read(void *queue, operand from, const zcb_plane *area, const uint8_t *model)
{
    testimony room = witness_reserve(queue, area->row_bytes * area->rows, area->offset);
    for (size_t row = 0; row < area->rows; row++)
        memcpy(room.wanted + row * area->row_bytes, model + area->offset + row * area->pitch,
               area->row_bytes);
    launch_add(queue, from, in_native(&room.memory, room.offset, area->row_bytes), area, 0);
}

void gpu_work(void *queue, const zcb_use *use)
{
    uint8_t *model = model_of(use->buffer);
    zcb_plane areas[ZCB_MAX_PLANES];
    for (size_t i = 0, count = areas_of(use, areas); i < count; i++) {
        operand bytes = in_buffer(use, &areas[i]);
        if (use->access == ZCB_READ) {
            gpu_read(queue, bytes, &areas[i], model);
            continue;
        }
        uint32_t seed = pattern_new_seed();
        if (use->access == ZCB_WRITE)
            launch_add(queue, bytes, bytes, &areas[i], amount_for(seed));
        else
            launch_fill(queue, bytes, &areas[i], seed);
        write_area(model + areas[i].offset, &areas[i], use->access, seed);
    }
}

void gpu_transfer_through(void *queue, const zcb_use *from, void *memory, const zcb_use *to)
{
    zcb_plane source[ZCB_MAX_PLANES];
    zcb_plane target[ZCB_MAX_PLANES];
    CHECK(areas_of(from, source) == 1 && areas_of(to, target) == 1);
    CHECK(source->rows == 1 && target->rows == 1 && source->row_bytes == target->row_bytes);

    operand input = in_buffer(from, source);
    if (memory) {
        operand between = in_native(&memory, 0, source->row_bytes);
        launch_add(queue, input, between, source, 0);
        input = between;
    }
    launch_add(queue, input, in_buffer(to, target), source, 1);

    const uint8_t *old = model_of(from->buffer) + source->offset;
    uint8_t *result = model_of(to->buffer) + target->offset;
    for (size_t i = 0; i < source->row_bytes; i++)
        result[i] = (uint8_t)(old[i] + 1);
}

void gpu_transfer(void *queue, const zcb_use *from, const zcb_use *to)
{
    gpu_transfer_through(queue, from, NULL, to);
}

void gpu_invert_wide(void *queue, const zcb_use *use)
{
    zcb_plane areas[ZCB_MAX_PLANES];
    CHECK(areas_of(use, areas) == 1 && areas->rows == 1);
    operand data = in_buffer(use, areas);

    /* A kernel that is given an address gets byte 0, however that is aligned. */
    uint64_t start = use->handle ? use->handle_offset : use->address;
    size_t skipped = (WIDEST - start % WIDEST) % WIDEST;
    if (areas->row_bytes < skipped + WIDEST)
        return;
    uint32_t size = (uint32_t)((areas->row_bytes - skipped) / WIDEST * WIDEST);
    uint64_t first_block = use->address + skipped;
    zcb_use at_first_block = *use;
    at_first_block.address = first_block;
    at_first_block.offset = 0;
    if (use->handle)
        data.offset += (uint32_t)skipped;
    else if (strcmp(rig.info.api, "opencl") == 0)
        data = (operand){RUNNER_BUFFER(at_first_block), 0, 0};
    else
        data = (operand){RUNNER_VALUE(first_block), 0, 0};
    launch_invert(queue, data, size);

    uint8_t *model = model_of(use->buffer) + areas->offset + skipped;
    for (size_t i = 0; i < size; i++)
        model[i] = (uint8_t)~model[i];
}

void cpu_bracket(zcb_use use)
{
    OK(zcb_cpu_begin(&use));
    cpu_work(&use);
    OK(zcb_cpu_end(&use));
}

void gpu_bracket(void *queue, zcb_use use)
{
    OK(runner_prepare(rig.runner, queue, &use, 1));
    gpu_work(queue, &use);
    OK(gpu_end(queue, &use, 1));
}

void transfer(void *queue, zcb_buffer *from, zcb_buffer *to)
{
    zcb_use uses[] = {ZCB_USE(from, ZCB_READ), ZCB_USE(to, ZCB_OVERWRITE)};
    OK(runner_prepare(rig.runner, queue, uses, COUNT(uses)));
    gpu_transfer(queue, &uses[0], &uses[1]);
    OK(gpu_end(queue, uses, COUNT(uses)));
}
