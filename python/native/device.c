#include "native.h"

#include <zcbuf/opencl.h>

/* A wait with a time limit naps more and more as it goes on. Short slices keep it prompt. */
#define FAST_SLICE_NS 1000000

static zcb_device *handle_of(PyObject *self)
{
    return ((device_object *)self)->handle;
}

static PyObject *info_to_tuple(const zcb_device_info *info)
{
    return Py_BuildValue("yyyyiI", info->id, info->api, info->name, info->driver, (int)info->kind,
                         info->alignment);
}

PyObject *list_devices(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    PyObject *list = PyList_New(0);
    for (size_t index = 0; list; index++) {
        zcb_device_info info = ZCB_INIT(zcb_device_info);
        zcb_status status;
        WITHOUT_GIL(status = zcb_list(index, &info));
        if (status == ZCB_END)
            break;
        PyObject *item = status == ZCB_OK ? info_to_tuple(&info) : raise_status(status);
        if (!item || PyList_Append(list, item) < 0)
            Py_CLEAR(list);
        Py_XDECREF(item);
    }
    return list;
}

static zcb_status open_or_adopt(const char *name, void *opencl_context, void *id,
                                const zcb_options *options, zcb_device **device)
{
    if (opencl_context)
        return zcb_opencl_adopt(opencl_context, id, options, device);
    return zcb_open(name, options, device);
}

PyObject *open_device(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *name;
    unsigned long long context, id;
    int policy, wait;
    Py_ssize_t max_idle_bytes, max_bytes;
    if (!PyArg_ParseTuple(arguments, "sKKiinn", &name, &context, &id, &policy, &wait,
                          &max_idle_bytes, &max_bytes))
        return NULL;
    const zcb_options *options =
        ZCB_OPTIONS(.policy = (zcb_policy)policy, .wait = (zcb_wait_mode)wait,
                    .max_idle_bytes = (size_t)max_idle_bytes, .max_bytes = (size_t)max_bytes);
    device_object *device = (device_object *)PyType_GenericAlloc(device_type, 0);
    if (!device)
        return NULL;
    device->wait_slice_ns = wait == ZCB_WAIT_FAST ? FAST_SLICE_NS : ZCB_FOREVER;
    zcb_status status;
    WITHOUT_GIL(status = open_or_adopt(name, (void *)(uintptr_t)context, (void *)(uintptr_t)id,
                                       options, &device->handle));
    if (status == ZCB_OK)
        return (PyObject *)device;
    raise_status(status);
    Py_DECREF(device);
    return NULL;
}

static void device_dealloc(PyObject *self)
{
    WITHOUT_GIL(zcb_close(handle_of(self)));
    free_object(self);
}

static PyObject *device_info(PyObject *self, PyObject *Py_UNUSED(unused))
{
    zcb_device_info info = ZCB_INIT(zcb_device_info);
    zcb_status status = zcb_device_get_info(handle_of(self), &info);
    return status == ZCB_OK ? info_to_tuple(&info) : raise_status(status);
}

static PyObject *device_counters(PyObject *self, PyObject *Py_UNUSED(unused))
{
    zcb_counters all = ZCB_INIT(zcb_counters);
    zcb_status status;
    WITHOUT_GIL(status = zcb_device_get_counters(handle_of(self), &all));
    if (status != ZCB_OK)
        return raise_status(status);
    typedef unsigned long long count;
    return Py_BuildValue("KKKKKKKKKKKK", (count)all.bytes_to_gpu, (count)all.bytes_to_cpu,
                         (count)all.waits, (count)all.wait_ns, (count)all.pool_hits,
                         (count)all.pool_misses, (count)all.imports, (count)all.live_buffers,
                         (count)all.retiring_buffers, (count)all.requested_bytes,
                         (count)all.reserved_bytes, (count)all.idle_bytes);
}

static PyObject *device_trim(PyObject *self, PyObject *argument)
{
    size_t keep_bytes = PyLong_AsSize_t(argument);
    if (PyErr_Occurred())
        return NULL;
    zcb_status status;
    WITHOUT_GIL(status = zcb_trim(handle_of(self), keep_bytes));
    return status == ZCB_OK ? Py_NewRef(Py_None) : raise_status(status);
}

static PyObject *device_opencl_context(PyObject *self, PyObject *Py_UNUSED(unused))
{
    return PyLong_FromVoidPtr(zcb_opencl_context(handle_of(self)));
}

static PyMethodDef methods[] = {
    {"info", device_info, METH_NOARGS, NULL},
    {"counters", device_counters, METH_NOARGS, NULL},
    {"trim", device_trim, METH_O, NULL},
    {"opencl_context", device_opencl_context, METH_NOARGS, NULL},
    {0},
};

PyType_Spec device_spec = {
    .name = "zcbuf._native.Device",
    .basicsize = sizeof(device_object),
    .flags = NATIVE_TYPE_FLAGS,
    .slots = (PyType_Slot[]){{Py_tp_dealloc, device_dealloc}, {Py_tp_methods, methods}, {0}},
};
