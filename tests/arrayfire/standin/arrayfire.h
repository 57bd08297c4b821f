/* NOT ArrayFire. It imitates the calls that the adapter makes, and how ArrayFire treats a memory
 * manager, so that the adapter's book-keeping is tested where ArrayFire is missing, and on CUDA.
 * Arrays are packed bytes, nothing is lazy, and the one operation is standin_add. */
#pragma once

#include <array>
#include <cstdlib>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include <zcbuf/cuda.h>
#include <zcbuf/opencl.h>

extern "C" {
#include "support/runner.h"
extern const kernel_source test_kernels;
}

#define AFAPI

using dim_t = long long;
using af_memory_manager = void *;
enum af_err {
    AF_SUCCESS,
    AF_ERR_NO_MEM,
    AF_ERR_NOT_SUPPORTED,
    AF_ERR_RUNTIME
};
enum af_backend {
    AF_BACKEND_CUDA,
    AF_BACKEND_OPENCL
};
enum af_dtype {
    u8
};
enum af_seq {
    af_span
};

namespace standin {

struct Array {
    std::shared_ptr<void> memory;
    dim_t length;
};

struct State {
    State()
    {
        if (zcb_open(nullptr, nullptr, &device) != ZCB_OK ||
            !(kernels = runner_open(device, &test_kernels)) ||
            !(queue = runner_queue_create(kernels)))
            std::abort();
    }

    ~State()
    {
        runner_queue_destroy(kernels, queue);
        runner_close(kernels);
        zcb_close(device);
    }

    zcb_device *device = nullptr;
    runner *kernels = nullptr;
    void *queue = nullptr;

    void *payload = nullptr;
    bool installed = false;
    int native_frees = 0;
    std::function<af_err(void *, void **, int, unsigned, dim_t *, unsigned)> alloc;
    std::function<af_err(void *, void *, int)> unlock;
    std::function<af_err(void *, void *)> user_lock, user_unlock;
    std::function<af_err(void *)> initialize, shutdown, signal_memory_cleanup;
};

/* The test's main function has it, so that it goes before the driver looks for leaks. */
inline State *current;

inline State &state()
{
    return *current;
}

inline Array *own(void *memory, dim_t length)
{
    return new Array{{memory, [](void *last) { state().unlock(nullptr, last, 0); }}, length};
}

inline af_err add(const Array &from, const Array &to, unsigned amount)
{
    void *source = from.memory.get();
    void *target = to.memory.get();
    const unsigned numbers[] = {0, 0, 0, 0, static_cast<unsigned>(from.length), 1, amount};
    runner_arg arguments[9] = {{nullptr, &source, sizeof source, false},
                               {nullptr, &target, sizeof target, false}};
    for (size_t i = 0; i < 7; i++)
        arguments[2 + i] = {nullptr, &numbers[i], sizeof numbers[i], false};
    runner *kernels = state().kernels;
    return runner_launch(kernels, state().queue, runner_find(kernels, "add_rows"), {{1}, {16}},
                         arguments, 9)
               ? AF_SUCCESS
               : AF_ERR_RUNTIME;
}

template <class Value, class Given> af_err give(Value *out, Given value)
{
    *out = static_cast<Value>(value);
    return AF_SUCCESS;
}

} // namespace standin

using af_array = standin::Array *;

namespace af {

struct dim4 {
    dim4(dim_t first = 0, dim_t second = 1) : dims{first, second, 1, 1} {}
    dim_t &operator[](unsigned axis) { return dims.at(axis); }
    dim_t operator[](unsigned axis) const { return dims.at(axis); }
    bool operator!=(const dim4 &other) const { return dims != other.dims; }
    const dim_t *get() const { return dims.data(); }

    std::array<dim_t, 4> dims;
};

class array {
public:
    explicit array(af_array handle) : handle_(handle) {}
    af_array get() const { return handle_.get(); }

private:
    std::unique_ptr<standin::Array> handle_;
};

} // namespace af

/* ---- Arrays -------------------------------------------------------------------------------- */

inline af_err standin_add(af_array *sum, af_array in, unsigned amount)
{
    void *memory = nullptr;
    if (const af_err code = standin::state().alloc(nullptr, &memory, 0, 1, &in->length, 1))
        return code;
    *sum = standin::own(memory, in->length);
    return standin::add(*in, **sum, amount);
}

/* clang-format off */
inline af_err af_device_array(af_array *out, void *memory, unsigned, const dim_t *dims, af_dtype)
    { return standin::give(out, standin::own(memory, dims[0] * dims[1])); }
inline af_err af_create_handle(af_array *out, unsigned, const dim_t *, af_dtype)
    { return standin::give(out, new standin::Array{}); }
inline af_err af_retain_array(af_array *out, af_array in)
    { return standin::give(out, new standin::Array(*in)); }
inline af_err af_index(af_array *out, af_array in, unsigned, const af_seq *)
    { return af_retain_array(out, in); }
inline af_err af_copy_array(af_array *out, af_array in) { return standin_add(out, in, 0); }
inline af_err af_assign_seq(af_array *, af_array to, unsigned, const af_seq *, af_array from)
    { return standin::add(*from, *to, 0); }
inline af_err af_eval(af_array) { return AF_SUCCESS; }
inline af_seq af_make_seq(double, double, double) { return af_span; }
inline af_err af_lock_array(af_array in)
    { return standin::state().user_lock(nullptr, in->memory.get()); }
inline af_err af_unlock_array(af_array in)
    { return standin::state().user_unlock(nullptr, in->memory.get()); }

inline af_err af_get_data_ref_count(int *out, af_array in)
    { return standin::give(out, in->memory.use_count()); }
inline af_err af_get_dims(dim_t *first, dim_t *second, dim_t *third, dim_t *fourth, af_array in)
    { *second = *third = *fourth = 1; return standin::give(first, in->length); }
inline af_err af_get_elements(dim_t *out, af_array in) { return standin::give(out, in->length); }
inline af_err af_get_raw_ptr(void **out, af_array in) { return standin::give(out, in->memory.get()); }
inline af_err af_get_numdims(unsigned *out, af_array) { return standin::give(out, 1); }
inline af_err af_get_type(af_dtype *out, af_array) { return standin::give(out, u8); }
inline af_err af_get_offset(dim_t *out, af_array) { return standin::give(out, 0); }
inline af_err af_get_device_id(int *out, af_array) { return standin::give(out, 0); }
inline af_err af_is_linear(bool *out, af_array) { return standin::give(out, true); }
inline af_err af_get_size_of(size_t *out, af_dtype) { return standin::give(out, 1); }

/* ---- The device ---------------------------------------------------------------------------- */

inline af_err af_get_active_backend(af_backend *out)
    { return standin::give(out, zcb_opencl_context(standin::state().device) != nullptr); }
inline af_err af_get_device(int *out) { return standin::give(out, 0); }
inline af_err af_set_device(int) { return AF_SUCCESS; }
inline af_err af_sync(int)
    { return runner_finish(standin::state().kernels, standin::state().queue) ? AF_SUCCESS : AF_ERR_RUNTIME; }
inline af_err af_device_gc() { return standin::state().signal_memory_cleanup(nullptr); }
inline af_err af_device_mem_info(size_t *, size_t *, size_t *, size_t *)
    { return standin::state().installed ? AF_ERR_NOT_SUPPORTED : AF_SUCCESS; }
inline const char *af_err_to_string(af_err) { return "failed"; }
inline void af_get_last_error(char **, dim_t *) {}
inline void af_free_host(void *) {}

extern "C" {
inline af_err afcl_get_context(_cl_context **ctx, bool)
    { return standin::give(ctx, zcb_opencl_context(standin::state().device)); }
inline af_err afcl_get_device_id(_cl_device_id **id)
    { return standin::give(id, zcb_opencl_device_id(standin::state().device)); }
inline af_err afcl_get_queue(_cl_command_queue **queue, bool)
    { return standin::give(queue, standin::state().queue); }
inline af_err afcu_get_stream(CUstream_st **stream, int)
    { return standin::give(stream, standin::state().queue); }
}

/* ---- The memory manager -------------------------------------------------------------------- */

inline af_err af_create_memory_manager(af_memory_manager *out) { return standin::give(out, nullptr); }
inline af_err af_set_memory_manager(af_memory_manager)
    { standin::state().installed = true; return standin::state().initialize(nullptr); }
inline af_err af_unset_memory_manager()
    { standin::state().installed = false; return standin::state().shutdown(nullptr); }
inline af_err af_release_memory_manager(af_memory_manager) { return AF_SUCCESS; }
inline af_err af_memory_manager_set_payload(af_memory_manager, void *payload)
    { return standin::give(&standin::state().payload, payload); }
inline af_err af_memory_manager_get_payload(af_memory_manager, void **out)
    { return standin::give(out, standin::state().payload); }
inline af_err af_memory_manager_get_max_memory_size(af_memory_manager, size_t *out, int)
    { return standin::give(out, 1 << 20); }
inline af_err af_memory_manager_native_alloc(af_memory_manager, void **, size_t)
    { return AF_ERR_NOT_SUPPORTED; }
inline af_err af_memory_manager_native_free(af_memory_manager, void *)
    { standin::state().native_frees++; return AF_SUCCESS; }

#define CALLED(name, ...) \
    inline af_err af_memory_manager_set_##name##_fn(af_memory_manager, af_err (*call)(__VA_ARGS__)) \
        { return standin::give(&standin::state().name, call); }
#define NEVER_CALLED(name, Result, ...) \
    inline af_err af_memory_manager_set_##name##_fn(af_memory_manager, Result (*)(__VA_ARGS__)) \
        { return AF_SUCCESS; }
/* clang-format on */

CALLED(initialize, af_memory_manager)
CALLED(shutdown, af_memory_manager)
CALLED(signal_memory_cleanup, af_memory_manager)
CALLED(alloc, af_memory_manager, void **, int, unsigned, dim_t *, unsigned)
CALLED(unlock, af_memory_manager, void *, int)
CALLED(user_lock, af_memory_manager, void *)
CALLED(user_unlock, af_memory_manager, void *)
NEVER_CALLED(allocated, af_err, af_memory_manager, size_t *, void *)
NEVER_CALLED(is_user_locked, af_err, af_memory_manager, int *, void *)
NEVER_CALLED(get_memory_pressure, af_err, af_memory_manager, float *)
NEVER_CALLED(jit_tree_exceeds_memory_pressure, af_err, af_memory_manager, int *, size_t)
NEVER_CALLED(print_info, af_err, af_memory_manager, char *, int)
NEVER_CALLED(add_memory_management, void, af_memory_manager, int)
NEVER_CALLED(remove_memory_management, void, af_memory_manager, int)

#undef CALLED
#undef NEVER_CALLED
