/* The owner of a zcb_buffer. Every array over its bytes holds a reference to it. */
#include "native.h"

#include <zcbuf/cuda.h>
#include <zcbuf/opencl.h>

static zcb_buffer *handle_of(PyObject *self)
{
    return ((memory_object *)self)->handle;
}

static bool parse_description(PyObject *tuple, zcb_desc *desc)
{
    Py_ssize_t row_bytes, rows, pitch;
    int flow, gpu_use, gpu_width, policy;
    if (!PyArg_ParseTuple(tuple, "nnniiiiIz", &row_bytes, &rows, &pitch, &flow, &gpu_use,
                          &gpu_width, &policy, &desc->flags, &desc->method))
        return false;
    if (rows == 1)
        desc->size = (size_t)row_bytes;
    else
        desc->planes[0] = (zcb_plane){(size_t)row_bytes, (size_t)rows, (size_t)pitch, 0};
    desc->flow = (zcb_flow)flow;
    desc->gpu_use = (zcb_gpu_use)gpu_use;
    desc->gpu_width = (zcb_gpu_width)gpu_width;
    desc->policy = (zcb_policy)policy;
    /* Python cannot take an array back, so its address must outlast the bracket. */
    desc->flags |= ZCB_FIXED_ADDRESS;
    return true;
}

static bool acquire(memory_object *memory, PyObject *source, zcb_desc *desc)
{
    zcb_device *device = memory->device->handle;
    zcb_status status;
    if (source == Py_None) {
        WITHOUT_GIL(status = zcb_alloc(device, desc, &memory->handle));
    } else {
        if (PyObject_GetBuffer(source, &memory->wrapped, PyBUF_STRIDES) < 0)
            return false;
        desc->flags |= memory->wrapped.readonly ? ZCB_READ_ONLY : 0;
        WITHOUT_GIL(status = zcb_wrap(device, memory->wrapped.buf, desc, &memory->handle));
    }
    if (status != ZCB_OK)
        raise_status(status);
    return status == ZCB_OK;
}

PyObject *create_memory(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *device, *source, *description;
    zcb_desc desc = ZCB_INIT(zcb_desc);
    if (!PyArg_ParseTuple(arguments, "O!OO!", device_type, &device, &source, &PyTuple_Type,
                          &description) ||
        !parse_description(description, &desc))
        return NULL;
    memory_object *memory = (memory_object *)PyType_GenericAlloc(memory_type, 0);
    if (!memory)
        return NULL;
    memory->device = (device_object *)Py_NewRef(device);
    if (!acquire(memory, source, &desc))
        Py_CLEAR(memory);
    return (PyObject *)memory;
}

/* An array that outlived its block may have left work on its queue, or on the default stream. */
static void release(const memory_object *memory)
{
    void *queue = memory->opencl_queue;
    if (queue && !memory->wrapped.obj && zcb_opencl_release_after(queue, memory->handle) == ZCB_OK)
        return;
    /* Wrapped memory cannot be released that way, but its release waits for a bracket. */
    zcb_use last = ZCB_USE(memory->handle, ZCB_READ, .size = 1);
    if (queue && zcb_opencl_begin(queue, &last, 1) == ZCB_OK)
        zcb_opencl_end(queue, &last, 1);
    if (memory->given_to_cuda && !memory->wrapped.obj &&
        zcb_cuda_release_after(NULL, memory->handle) == ZCB_OK)
        return;
    zcb_release(memory->handle);
}

static void memory_dealloc(PyObject *self)
{
    memory_object *memory = (memory_object *)self;
    WITHOUT_GIL(release(memory));
    PyBuffer_Release(&memory->wrapped);
    Py_XDECREF(memory->opencl_queue_owner);
    Py_DECREF(memory->device);
    free_object(self);
}

static int memory_get_buffer(PyObject *self, Py_buffer *view, int flags)
{
    const memory_object *memory = (memory_object *)self;
    return PyBuffer_FillInfo(view, self, zcb_buffer_data(memory->handle),
                             (Py_ssize_t)zcb_buffer_size(memory->handle), memory->wrapped.readonly,
                             flags);
}

static PyObject *memory_info(PyObject *self, PyObject *Py_UNUSED(unused))
{
    zcb_buffer_info info = ZCB_INIT(zcb_buffer_info);
    zcb_status status;
    WITHOUT_GIL(status = zcb_buffer_get_info(handle_of(self), &info));
    if (status != ZCB_OK)
        return raise_status(status);
    return Py_BuildValue("ssyKK", info.method, zcb_verdict_name(info.verdict), info.reason,
                         (unsigned long long)info.bytes_to_gpu,
                         (unsigned long long)info.bytes_to_cpu);
}

static zcb_status reclaim(void *buffer, uint64_t timeout_ns)
{
    return zcb_reclaim(buffer, timeout_ns);
}

static PyObject *memory_reclaim(PyObject *self, PyObject *timeout)
{
    const memory_object *memory = (memory_object *)self;
    bool done = wait_interruptibly(memory->device, reclaim, memory->handle, timeout);
    return done ? Py_NewRef(Py_None) : NULL;
}

static PyObject *memory_cuda_address(PyObject *self, PyObject *Py_UNUSED(unused))
{
    memory_object *memory = (memory_object *)self;
    uint64_t address = zcb_cuda_address(memory->handle);
    memory->given_to_cuda = address != 0;
    return PyLong_FromUnsignedLongLong(address);
}

static PyObject *memory_opencl_mem(PyObject *self, PyObject *arguments)
{
    memory_object *memory = (memory_object *)self;
    unsigned long long queue;
    PyObject *owner;
    if (!PyArg_ParseTuple(arguments, "KO", &queue, &owner))
        return NULL;
    PyObject *old_owner = memory->opencl_queue_owner;
    memory->opencl_queue = (void *)(uintptr_t)queue;
    memory->opencl_queue_owner = Py_NewRef(owner);
    Py_XDECREF(old_owner);
    return PyLong_FromVoidPtr(zcb_opencl_mem(memory->handle));
}

static PyMethodDef methods[] = {
    {"info", memory_info, METH_NOARGS, NULL},
    {"reclaim", memory_reclaim, METH_O, NULL},
    {"cuda_address", memory_cuda_address, METH_NOARGS, NULL},
    {"opencl_mem", memory_opencl_mem, METH_VARARGS, NULL},
    {0},
};

PyType_Spec memory_spec = {
    .name = "zcbuf._native.Memory",
    .basicsize = sizeof(memory_object),
    .flags = NATIVE_TYPE_FLAGS,
    .slots = (PyType_Slot[]){{Py_tp_dealloc, memory_dealloc},
                             {Py_tp_methods, methods},
                             {Py_bf_getbuffer, memory_get_buffer},
                             {0}},
};
