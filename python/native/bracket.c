/* Open accesses. A bracket keeps its spans and its queue alive, and ends itself if dropped. The
 * collector cannot see those references, so it never finalises a span's owner before the end. */
#include "native.h"

#include <zcbuf/cuda.h>
#include <zcbuf/opencl.h>

typedef zcb_status bracket_call(void *queue, zcb_use *uses, size_t count);

typedef struct bracket_object {
    PyVarObject base;
    PyObject *spans;
    PyObject *queue_owner;
    void *queue;
    bracket_call *end; /* NULL unless it is open */
    zcb_use uses[];
} bracket_object;

static size_t count_of(const bracket_object *bracket)
{
    return (size_t)bracket->base.ob_size;
}

static memory_object *parse_span(PyObject *span, zcb_use *use)
{
    memory_object *memory;
    int access;
    Py_ssize_t offset, size, rows;
    PyObject *owner;
    if (!PyArg_ParseTuple(span, "O!innnO", memory_type, &memory, &access, &offset, &size, &rows,
                          &owner))
        return NULL;
    *use = ZCB_USE(memory->handle, (zcb_access)access, .offset = (size_t)offset,
                   .size = (size_t)size, .rows = (size_t)rows);
    return memory;
}

static bracket_object *new_bracket(PyObject *spans, Py_ssize_t count)
{
    bracket_object *bracket = (bracket_object *)PyType_GenericAlloc(bracket_type, count);
    if (bracket)
        bracket->spans = Py_NewRef(spans);
    return bracket;
}

static zcb_status cpu_begin(void *use, uint64_t timeout_ns)
{
    return zcb_cpu_begin_within(use, timeout_ns);
}

static zcb_status cpu_end(void *queue, zcb_use *uses, size_t count)
{
    (void)queue, (void)count;
    return zcb_cpu_end(uses);
}

PyObject *begin_cpu(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *span, *timeout;
    if (!PyArg_UnpackTuple(arguments, "begin_cpu", 2, 2, &span, &timeout))
        return NULL;
    bracket_object *bracket = new_bracket(span, 1);
    if (!bracket)
        return NULL;
    const memory_object *memory = parse_span(span, bracket->uses);
    if (memory && wait_interruptibly(memory->device, cpu_begin, bracket->uses, timeout))
        bracket->end = cpu_end;
    else
        Py_CLEAR(bracket);
    return (PyObject *)bracket;
}

static bool open_on_gpu(bracket_object *bracket, bracket_call *begin)
{
    for (size_t i = 0; i < count_of(bracket); i++)
        if (!parse_span(PyTuple_GetItem(bracket->spans, (Py_ssize_t)i), &bracket->uses[i]))
            return false;
    zcb_status status;
    WITHOUT_GIL(status = begin(bracket->queue, bracket->uses, count_of(bracket)));
    if (status != ZCB_OK)
        raise_status(status);
    return status == ZCB_OK;
}

static PyObject *begin_gpu(PyObject *arguments, bracket_call *begin, bracket_call *end)
{
    PyObject *spans, *queue_owner;
    unsigned long long queue;
    if (!PyArg_ParseTuple(arguments, "O!KO", &PyTuple_Type, &spans, &queue, &queue_owner))
        return NULL;
    bracket_object *bracket = new_bracket(spans, PyTuple_Size(spans));
    if (!bracket)
        return NULL;
    bracket->queue = (void *)(uintptr_t)queue;
    bracket->queue_owner = Py_NewRef(queue_owner);
    if (open_on_gpu(bracket, begin))
        bracket->end = end;
    else
        Py_CLEAR(bracket);
    return (PyObject *)bracket;
}

static zcb_status cuda_begin(void *stream, zcb_use *uses, size_t count)
{
    return zcb_cuda_begin(stream, uses, count);
}

static zcb_status cuda_end(void *stream, zcb_use *uses, size_t count)
{
    return zcb_cuda_end(stream, uses, count);
}

static zcb_status opencl_begin(void *queue, zcb_use *uses, size_t count)
{
    return zcb_opencl_begin(queue, uses, count);
}

static zcb_status opencl_end(void *queue, zcb_use *uses, size_t count)
{
    return zcb_opencl_end(queue, uses, count);
}

PyObject *begin_cuda(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return begin_gpu(arguments, cuda_begin, cuda_end);
}

PyObject *begin_opencl(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    return begin_gpu(arguments, opencl_begin, opencl_end);
}

static bool is_open(const bracket_object *bracket)
{
    return bracket->uses[0].token != 0;
}

/* A bracket whose end was refused, as on a stream that has begun to capture, stays open. */
static zcb_status end_if_open(bracket_object *bracket)
{
    bracket_call *end = bracket->end;
    if (!end)
        return ZCB_OK;
    bracket->end = NULL;
    zcb_status status;
    WITHOUT_GIL(status = end(bracket->queue, bracket->uses, count_of(bracket)));
    if (is_open(bracket))
        bracket->end = end;
    return status;
}

static PyObject *bracket_end(PyObject *self, PyObject *Py_UNUSED(unused))
{
    zcb_status status = end_if_open((bracket_object *)self);
    return status == ZCB_OK ? Py_NewRef(Py_None) : raise_status(status);
}

/* For a GPU bracket in which no work was queued. */
static PyObject *bracket_cancel(PyObject *self, PyObject *Py_UNUSED(unused))
{
    bracket_object *bracket = (bracket_object *)self;
    zcb_status status;
    WITHOUT_GIL(status = zcb_gpu_cancel(bracket->uses, count_of(bracket)));
    if (status != ZCB_OK)
        return raise_status(status);
    bracket->end = NULL;
    return Py_NewRef(Py_None);
}

static void bracket_dealloc(PyObject *self)
{
    bracket_object *bracket = (bracket_object *)self;
    end_if_open(bracket);
    /* With an access open, the library would keep wrapped memory that Python is about to free. */
    if (!bracket->end)
        Py_DECREF(bracket->spans);
    Py_XDECREF(bracket->queue_owner);
    free_object(self);
}

static PyMethodDef methods[] = {
    {"end", bracket_end, METH_NOARGS, NULL},
    {"cancel", bracket_cancel, METH_NOARGS, NULL},
    {0},
};

PyType_Spec bracket_spec = {
    .name = "zcbuf._native.Bracket",
    .basicsize = sizeof(bracket_object),
    .itemsize = sizeof(zcb_use),
    .flags = NATIVE_TYPE_FLAGS,
    .slots = (PyType_Slot[]){{Py_tp_dealloc, bracket_dealloc}, {Py_tp_methods, methods}, {0}},
};
