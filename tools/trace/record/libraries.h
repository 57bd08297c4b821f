/* What a library is, by its path. */
#ifndef TRACE_LIBRARIES_H
#define TRACE_LIBRARIES_H

typedef enum library_kind {
    LIBRARY_USERS_OWN,
    LIBRARY_FRAMEWORK,
    LIBRARY_ARM_IMPORT, /* a place only for the calls of its own thread */
    /* The rest only pass a call on, and are worth no mention in a place. */
    LIBRARY_PLUMBING,
    LIBRARY_OPENCL_LOADER,
    LIBRARY_OPENCL_DRIVER,
    LIBRARY_NVIDIA_OPENCL_DRIVER,
    LIBRARY_MALI_DRIVER, /* which also serves OpenGL ES and Vulkan */
    LIBRARY_CUDA_DRIVER,
    LIBRARY_LEVEL_ZERO_LOADER,
    LIBRARY_LEVEL_ZERO_DRIVER,
    LIBRARY_VULKAN,
    LIBRARY_OPENGL,
    LIBRARY_HIP,
    LIBRARY_KINDS
} library_kind;

library_kind library_kind_of(const char *path);

#endif
