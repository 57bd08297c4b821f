#include "support/runner_api.h"
#include "support/vulkan_stream.h"

#include <stdlib.h>
#include <string.h>

#define NUMBERS_SIZE (RUNNER_MAX_ARGS * sizeof(uint32_t))

typedef struct vulkan_runner {
    runner base;
    vulkan_gpu gpu;
    const spirv_kernel *code;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    struct pipeline *pipelines;
} vulkan_runner;

/* The size of a group is part of a pipeline, so a launch makes the one that it needs. */
typedef struct pipeline {
    const spirv_kernel *code;
    uint32_t group_size[2];
    VkPipeline handle;
    struct pipeline *next;
} pipeline;

/* As support/kernel_dialect.glsl declares them. */
typedef struct arguments {
    VkDescriptorBufferInfo buffers[VULKAN_KERNEL_BUFFERS];
    uint32_t buffer_count;
    uint32_t numbers[RUNNER_MAX_ARGS];
    uint32_t number_count;
    bool all_bracketed;
} arguments;

static bool stores_bytes(const vulkan_gpu *gpu)
{
    VkPhysicalDevice8BitStorageFeatures bytes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &bytes};
    gpu->vk.GetPhysicalDeviceFeatures2(gpu->context.physical_device, &features);
    return bytes.storageBuffer8BitAccess;
}

static bool open_layouts(runner *base, zcb_device *device, const kernel_source *source)
{
    vulkan_runner *self = (vulkan_runner *)base;
    const vulkan_gpu *gpu = &self->gpu;
    if (!source->spirv)
        return runner_fail("this program has no Vulkan kernels, as it was built without "
                           "glslangValidator; install that and build again, or use another API");
    if (!vulkan_gpu_load(device, &self->gpu))
        return false;
    if (!stores_bytes(gpu))
        return runner_fail("this program's kernels need the feature storageBuffer8BitAccess");
    self->code = source->spirv;

    VkDescriptorSetLayoutBinding bindings[VULKAN_KERNEL_BUFFERS];
    for (uint32_t i = 0; i < VULKAN_KERNEL_BUFFERS; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo set = {.sType =
                                               VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = VULKAN_KERNEL_BUFFERS,
                                           .pBindings = bindings};
    VkPushConstantRange numbers = {VK_SHADER_STAGE_COMPUTE_BIT, 0, NUMBERS_SIZE};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &self->set_layout,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &numbers};
    return VULKAN_OK(gpu, CreateDescriptorSetLayout, &set, NULL, &self->set_layout) &&
           VULKAN_OK(gpu, CreatePipelineLayout, &layout, NULL, &self->layout);
}

static void close_layouts(runner *base)
{
    vulkan_runner *self = (vulkan_runner *)base;
    if (!self->code)
        return;
    while (self->pipelines) {
        pipeline *made = self->pipelines;
        self->pipelines = made->next;
        VULKAN_DO(&self->gpu, DestroyPipeline, made->handle, NULL);
        free(made);
    }
    VULKAN_DO(&self->gpu, DestroyPipelineLayout, self->layout, NULL);
    VULKAN_DO(&self->gpu, DestroyDescriptorSetLayout, self->set_layout, NULL);
}

static bool find(runner *base, const char *name, runner_kernel *kernel)
{
    const vulkan_runner *self = (vulkan_runner *)base;
    const VkPhysicalDeviceLimits *limits = &self->gpu.limits;
    const spirv_kernel *code = self->code;
    while (code->name && strcmp(code->name, name) != 0)
        code++;
    if (!code->name)
        return runner_fail("it has no GLSL twin");
    kernel->handle = (void *)code;
    kernel->max_group = limits->maxComputeWorkGroupSize[0];
    if (kernel->max_group > limits->maxComputeWorkGroupInvocations)
        kernel->max_group = limits->maxComputeWorkGroupInvocations;
    return true;
}

static bool build(const vulkan_runner *self, pipeline *wanted)
{
    const vulkan_gpu *gpu = &self->gpu;
    VkShaderModuleCreateInfo module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = wanted->code->size,
                                       .pCode = wanted->code->code};
    const VkSpecializationMapEntry sides[] = {{0, 0, sizeof(uint32_t)},
                                              {1, sizeof(uint32_t), sizeof(uint32_t)}};
    VkSpecializationInfo group = {2, sides, sizeof wanted->group_size, wanted->group_size};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = wanted->code->name,
                  .pSpecializationInfo = &group},
        .layout = self->layout};
    if (!VULKAN_OK(gpu, CreateShaderModule, &module, NULL, &info.stage.module))
        return false;
    bool built =
        VULKAN_OK(gpu, CreateComputePipelines, VK_NULL_HANDLE, 1, &info, NULL, &wanted->handle);
    VULKAN_DO(gpu, DestroyShaderModule, info.stage.module, NULL);
    return built;
}

static const pipeline *pipeline_for(vulkan_runner *self, const spirv_kernel *code,
                                    const unsigned group_size[2])
{
    for (const pipeline *made = self->pipelines; made; made = made->next)
        if (made->code == code && made->group_size[0] == group_size[0] &&
            made->group_size[1] == group_size[1])
            return made;
    pipeline *wanted = malloc(sizeof *wanted);
    if (!wanted) {
        runner_fail("out of memory");
        return NULL;
    }
    *wanted = (pipeline){code, {group_size[0], group_size[1]}, .next = self->pipelines};
    if (!build(self, wanted)) {
        free(wanted);
        return NULL;
    }
    return self->pipelines = wanted;
}

static bool describe_use(const vulkan_gpu *gpu, const zcb_use *use, VkDescriptorBufferInfo *buffer)
{
    if (!use->token) {
        *buffer = (VkDescriptorBufferInfo){zcb_vulkan_buffer(use->buffer), 0, VK_WHOLE_SIZE};
        return true;
    }
    size_t limit = gpu->limits.maxStorageBufferRange;
    size_t end = use->handle_offset - use->offset + zcb_buffer_size(use->buffer);
    size_t used = use->size && !use->rows ? use->handle_offset + use->size : end;
    *buffer = (VkDescriptorBufferInfo){use->handle, 0, end < limit ? end : limit};
    return used <= limit ||
           runner_fail("a kernel needs %zu bytes of a buffer, but this device's reach only %zu",
                       used, limit);
}

static bool sort_arguments(const vulkan_gpu *gpu, const runner_arg *args, size_t count,
                           arguments *sorted)
{
    *sorted = (arguments){.all_bracketed = true};
    for (const runner_arg *arg = args; arg < args + count; arg++) {
        if (!arg->use && arg->size == sizeof(uint32_t)) {
            memcpy(&sorted->numbers[sorted->number_count++], arg->value, arg->size);
            continue;
        }
        if (sorted->buffer_count == VULKAN_KERNEL_BUFFERS ||
            (!arg->use && arg->size != sizeof(VkBuffer)))
            return runner_fail("a Vulkan kernel takes two buffers at most, and 32-bit numbers");
        VkDescriptorBufferInfo *buffer = &sorted->buffers[sorted->buffer_count++];
        sorted->all_bracketed &= arg->use && arg->use->token;
        if (!arg->use)
            *buffer = (VkDescriptorBufferInfo){*(const VkBuffer *)arg->value, 0, VK_WHOLE_SIZE};
        else if (!describe_use(gpu, arg->use, buffer))
            return false;
    }
    return true;
}

static bool record(const vulkan_runner *self, vulkan_commands *commands, const pipeline *kernel,
                   const runner_grid *grid, const arguments *args)
{
    const vulkan_gpu *gpu = &self->gpu;
    VkDescriptorSetAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = commands->descriptors,
                                       .descriptorSetCount = 1,
                                       .pSetLayouts = &self->set_layout};
    VkDescriptorSet set;
    if (!VULKAN_OK(gpu, AllocateDescriptorSets, &one, &set))
        return false;
    for (uint32_t i = 0; i < args->buffer_count; i++) {
        VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = set,
                                      .dstBinding = VULKAN_KERNEL_BUFFERS - args->buffer_count + i,
                                      .descriptorCount = 1,
                                      .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                      .pBufferInfo = &args->buffers[i]};
        VULKAN_DO(gpu, UpdateDescriptorSets, 1, &write, 0, NULL);
    }
    VkCommandBuffer into = commands->buffer;
    vulkan_commands_enter(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
    gpu->vk.CmdBindPipeline(into, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->handle);
    gpu->vk.CmdBindDescriptorSets(into, VK_PIPELINE_BIND_POINT_COMPUTE, self->layout, 0, 1, &set, 0,
                                  NULL);
    gpu->vk.CmdPushConstants(into, self->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, NUMBERS_SIZE,
                             args->numbers);
    gpu->vk.CmdDispatch(into, grid->groups[0], grid->groups[1], 1);
    return true;
}

static bool launch(runner *base, void *queue, runner_kernel *kernel, const runner_grid *grid,
                   const runner_arg *args, size_t count)
{
    vulkan_runner *self = (vulkan_runner *)base;
    vulkan_stream *stream = queue;
    const uint32_t *most = self->gpu.limits.maxComputeWorkGroupCount;
    if (grid->groups[0] > most[0] || grid->groups[1] > most[1])
        return runner_fail("a grid of %ux%u groups is too large for this device", grid->groups[0],
                           grid->groups[1]);
    arguments sorted;
    const pipeline *built = pipeline_for(self, kernel->handle, grid->group_size);
    if (!built || !sort_arguments(&self->gpu, args, count, &sorted))
        return false;

    bool alone = !stream->recording;
    if (alone && !vulkan_stream_open(stream))
        return false;
    /* zcbuf orders only its own buffers after earlier work. */
    if (alone || (stream->prepared && !sorted.all_bracketed))
        vulkan_commands_follow_queue(stream->recording);
    bool recorded = record(self, stream->recording, built, grid, &sorted);
    return (!alone || vulkan_stream_flush(stream)) && recorded;
}

static void *queue_create(runner *base)
{
    return vulkan_stream_create(&((vulkan_runner *)base)->gpu);
}

static void queue_destroy(runner *base, void *queue)
{
    (void)base;
    vulkan_stream_destroy(queue);
}

static bool finish(runner *base, void *queue)
{
    (void)base;
    return vulkan_stream_finish(queue);
}

static VkQueue queue_of(const vulkan_stream *stream)
{
    return stream ? stream->queue : VK_NULL_HANDLE;
}

static zcb_status begin(void *queue, zcb_use *uses, size_t count)
{
    return zcb_vulkan_begin(queue_of(queue), uses, count);
}

/* Without a recording the bracket is a plain one, whose launches report what is wrong. */
static zcb_status prepare(void *queue, zcb_use *uses, size_t count)
{
    vulkan_stream *stream = queue;
    if (!vulkan_stream_open(stream))
        return begin(stream, uses, count);
    zcb_status status = zcb_vulkan_prepare(stream->queue, uses, count);
    if (status == ZCB_OK)
        stream->prepared = uses;
    else
        stream->recording = NULL;
    return status;
}

static zcb_status end(void *queue, zcb_use *uses, size_t count)
{
    vulkan_stream *stream = queue;
    if (!stream || !uses || stream->prepared != uses)
        return zcb_vulkan_end(queue_of(stream), uses, count);
    stream->prepared = NULL;
    return vulkan_stream_flush_bracket(stream, uses, count);
}

static zcb_status release_after(void *queue, zcb_buffer *buffer)
{
    return zcb_vulkan_release_after(queue_of(queue), buffer);
}

const runner_api runner_vulkan = {
    .name = "vulkan",
    .size = sizeof(vulkan_runner),
    .open = open_layouts,
    .close = close_layouts,
    .find = find,
    .queue_create = queue_create,
    .queue_destroy = queue_destroy,
    .finish = finish,
    .launch = launch,
    .begin = begin,
    .prepare = prepare,
    .end = end,
    .release_after = release_after,
};
