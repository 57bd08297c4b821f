#include "support/runner.h"
#include "tests/trace_command/subject.h"

extern const kernel_source test_kernels;

static void add_one(runner *gpu, void *queue, const zcb_use *uses)
{
    uint32_t zero = 0;
    uint32_t one = 1;
    uint32_t size = SUBJECT_BYTES;
    const runner_arg args[] = {RUNNER_BUFFER(uses[0]), RUNNER_BUFFER(uses[1]), RUNNER_VALUE(zero),
                               RUNNER_VALUE(size),     RUNNER_VALUE(zero),     RUNNER_VALUE(size),
                               RUNNER_VALUE(size),     RUNNER_VALUE(one),      RUNNER_VALUE(one)};
    require(runner_launch(gpu, queue, runner_find(gpu, "add_rows"), (runner_grid){{4}, {32}}, args,
                          sizeof args / sizeof *args),
            "runner_launch");
}

static void run_frame(runner *gpu, void *queue, zcb_buffer *input, zcb_buffer *output,
                      uint32_t frame)
{
    zcb_use fill = {.buffer = input, .access = ZCB_OVERWRITE};
    require(zcb_cpu_begin(&fill) == ZCB_OK, "zcb_cpu_begin");
    for (uint32_t i = 0; i < SUBJECT_BYTES; i++)
        ((uint8_t *)fill.data)[i] = (uint8_t)(i + frame);
    require(zcb_cpu_end(&fill) == ZCB_OK, "zcb_cpu_end");

    zcb_use uses[] = {{.buffer = input, .access = ZCB_READ},
                      {.buffer = output, .access = ZCB_OVERWRITE}};
    require(runner_begin(gpu, queue, uses, 2) == ZCB_OK, "runner_begin");
    add_one(gpu, queue, uses);
    require(runner_end(gpu, queue, uses, 2) == ZCB_OK, "runner_end");

    zcb_use result = {.buffer = output, .access = ZCB_READ};
    require(zcb_cpu_begin(&result) == ZCB_OK, "zcb_cpu_begin");
    for (uint32_t i = 0; i < SUBJECT_BYTES; i++)
        require(((const uint8_t *)result.data)[i] == (uint8_t)(i + frame + 1), "the kernel");
    require(zcb_cpu_end(&result) == ZCB_OK, "zcb_cpu_end");
}

void run_frames(size_t count)
{
    zcb_device *device = NULL;
    zcb_buffer *input = NULL;
    zcb_buffer *output = NULL;
    require(zcb_open(NULL, NULL, &device) == ZCB_OK, "zcb_open");
    runner *gpu = runner_open(device, &test_kernels);
    require(gpu != NULL, "runner_open");
    void *queue = runner_queue_create(gpu);
    require(zcb_alloc(device, ZCB_DESC(.size = SUBJECT_BYTES, .flow = ZCB_TO_GPU), &input) ==
                    ZCB_OK &&
                zcb_alloc(device, ZCB_DESC(.size = SUBJECT_BYTES, .flow = ZCB_TO_CPU), &output) ==
                    ZCB_OK,
            "zcb_alloc");
    for (uint32_t frame = 0; frame < count; frame++)
        run_frame(gpu, queue, input, output, frame);
    zcb_release(input);
    zcb_release(output);
    runner_queue_destroy(gpu, queue);
    runner_close(gpu);
    zcb_close(device);
}
