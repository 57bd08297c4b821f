#include "tools/trace/record/libraries.h"

#include "tools/trace/record/names.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* How the files' names start. */
static const char *const *const names[LIBRARY_KINDS] = {
    [LIBRARY_FRAMEWORK] =
        WORDS("libzcbuf.", "libopencv_", "libsycl", "libur_", "libumf", "libpi_", "libacpp-",
              "libhipSYCL", "librt-backend-", "libomptarget", "libtorch", "libc10", "libtensorflow",
              "libonnxruntime", "libnvinfer", "libcublas", "libcudnn", "libcufft", "libcurand",
              "libcusolver", "libcusparse", "libnccl", "libnpp", "libnvjpeg", "libclblast",
              "libclBLAS", "libclFFT", "libaf.", "libafcuda", "libafopencl", "libmkl_", "libdnnl",
              "libopenvino", "libtbb"),
    [LIBRARY_ARM_IMPORT] = WORDS("libzcbuf-arm-import"),
    [LIBRARY_PLUMBING] =
        WORDS("libzcbuf-", "libc.so", "libc-2.", "libpthread", "libdl.so", "ld-linux", "ld-2.",
              "libstdc++", "libc++", "libgcc_s", "libgomp", "libomp.", "libiomp", "libasan",
              "libtsan", "libffi", "_ctypes.", "_cffi_backend.", "libpython", "libcudart",
              "libcupti", "libze_tracing_layer", "libze_validation_layer"),
    [LIBRARY_OPENCL_LOADER] = WORDS("libOpenCL."),
    [LIBRARY_OPENCL_DRIVER] =
        WORDS("libpocl.", "libRusticlOpenCL", "libMesaOpenCL", "liboclgrind-rt", "libigdrcl",
              "libintelocl", "libamdocl", "libPVROCL", "libVivanteOpenCL", "libOpenCL_adreno"),
    [LIBRARY_NVIDIA_OPENCL_DRIVER] = WORDS("libnvidia-opencl"),
    [LIBRARY_MALI_DRIVER] = WORDS("libmali", "libMali", "libGLES_mali"),
    [LIBRARY_CUDA_DRIVER] = WORDS("libcuda."),
    [LIBRARY_LEVEL_ZERO_LOADER] = WORDS("libze_loader"),
    [LIBRARY_LEVEL_ZERO_DRIVER] = WORDS("libze_intel_", "libze_null"),
    [LIBRARY_VULKAN] = WORDS("libvulkan."),
    [LIBRARY_OPENGL] = WORDS("libGL.", "libOpenGL.", "libEGL.", "libGLESv"),
    [LIBRARY_HIP] = WORDS("libamdhip64"),
};

static const char *const system_folders[] = {
    "/lib/",           "/lib64/",     "/usr/lib/",    "/usr/lib64/", "/usr/local/lib",
    "/usr/local/cuda", "/opt/intel/", "/opt/nvidia/", "/opt/rocm",   NULL};

static const char *const package_folders[] = {"/site-packages/", "/dist-packages/", "/lib-dynload/",
                                              NULL};

library_kind library_kind_of(const char *path)
{
    for (int kind = LIBRARY_FRAMEWORK; kind < LIBRARY_KINDS; kind++)
        if (starts_with_any(file_name_of(path), names[kind]))
            return (library_kind)kind;
    if (starts_with_any(path, system_folders) || contains_any(path, package_folders))
        return LIBRARY_FRAMEWORK;
    return LIBRARY_USERS_OWN;
}
