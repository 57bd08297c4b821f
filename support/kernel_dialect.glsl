/* Put before the GLSL twin of every kernel file. GLSL has no pointers, so a kernel's parameters are
 * its numbers alone: its last buffer is `target`, and the one before that is `source`. */
#version 450

/* A byte that was stored by rewriting its word could undo another writer's work beside it. */
#extension GL_EXT_shader_8bit_storage : require

layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(push_constant) uniform Numbers { uint numbers[16]; };

layout(std430, binding = 0) readonly buffer SourceBytes { uint8_t source_bytes[]; };
layout(std430, binding = 0) readonly buffer SourceFloats { float source_floats[]; };
layout(std430, binding = 0) readonly buffer SourceVectors { uvec4 source_vectors[]; };
layout(std430, binding = 1) buffer TargetBytes { uint8_t target_bytes[]; };
layout(std430, binding = 1) buffer TargetWords { uint target_words[]; };
layout(std430, binding = 1) buffer TargetFloats { float target_floats[]; };
layout(std430, binding = 1) buffer TargetVectors { uvec4 target_vectors[]; };

#define KERNEL void
#define LOCAL_X gl_LocalInvocationID.x
#define GROUP_X gl_WorkGroupID.x
#define GROUP_SIZE_X gl_WorkGroupSize.x
#define GROUPS_X gl_NumWorkGroups.x
#define GLOBAL_X gl_GlobalInvocationID.x
#define GLOBAL_SIZE_X (gl_NumWorkGroups.x * gl_WorkGroupSize.x)

uint load_byte(uint index)
{
    return uint(source_bytes[index]);
}

void store_byte(uint index, uint value)
{
    target_bytes[index] = uint8_t(value);
}
