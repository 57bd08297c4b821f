/* The module, its errors and its waits. _native.pyi has the signatures. */
#include "native.h"

#include <time.h>

#define SIGNAL_CHECK_NS 20000000

PyTypeObject *device_type, *memory_type, *bracket_type;

static PyObject *error_from_status;

PyObject *raise_status(zcb_status status)
{
    /* Read first, since a collection of garbage may call zcbuf again. */
    int driver_code = zcb_driver_error();
    PyObject *error =
        PyObject_CallFunction(error_from_status, "iyi", (int)status, zcb_error(), driver_code);
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    return NULL;
}

void free_object(PyObject *object)
{
    PyObject *type = (PyObject *)Py_TYPE(object);
    PyObject_Free(object);
    Py_DECREF(type);
}

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static zcb_status wait_in_slices(zcb_status (*wait)(void *, uint64_t), void *subject,
                                 uint64_t slice_ns, uint64_t limit_ns)
{
    uint64_t start = now_ns();
    uint64_t spent = 0;
    zcb_status status;
    do
        status = wait(subject, least(slice_ns, limit_ns - spent));
    while (status == ZCB_TIMEOUT && (spent = now_ns() - start) < limit_ns);
    return status;
}

bool wait_interruptibly(const device_object *device, zcb_status (*wait)(void *, uint64_t),
                        void *subject, PyObject *timeout)
{
    uint64_t limit_ns = timeout == Py_None ? ZCB_FOREVER : PyLong_AsUnsignedLongLong(timeout);
    if (PyErr_Occurred())
        return false;
    uint64_t start = now_ns();
    for (uint64_t spent = 0;;) {
        zcb_status status;
        WITHOUT_GIL(status = wait_in_slices(wait, subject, device->wait_slice_ns,
                                            least(SIGNAL_CHECK_NS, limit_ns - spent)));
        if (status == ZCB_OK)
            return true;
        spent = now_ns() - start;
        if (status != ZCB_TIMEOUT || spent >= limit_ns) {
            raise_status(status);
            return false;
        }
        if (PyErr_CheckSignals() < 0)
            return false;
    }
}

static PyMethodDef functions[] = {
    {"list_devices", list_devices, METH_NOARGS, NULL},
    {"open_device", open_device, METH_VARARGS, NULL},
    {"create_memory", create_memory, METH_VARARGS, NULL},
    {"begin_cpu", begin_cpu, METH_VARARGS, NULL},
    {"begin_cuda", begin_cuda, METH_VARARGS, NULL},
    {"begin_opencl", begin_opencl, METH_VARARGS, NULL},
    {"export_dlpack", export_dlpack, METH_VARARGS, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "zcbuf._native", .m_size = -1,
                                 .m_methods = functions};

static bool add_type(PyObject *module, PyType_Spec *spec, PyTypeObject **type)
{
    *type = (PyTypeObject *)PyType_FromSpec(spec);
    return *type && PyModule_AddType(module, *type) == 0;
}

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    PyObject *errors = PyImport_ImportModule("zcbuf._errors");
    error_from_status = errors ? PyObject_GetAttrString(errors, "from_status") : NULL;
    Py_XDECREF(errors);
    PyObject *module = error_from_status ? PyModule_Create(&definition) : NULL;
    if (module && add_type(module, &device_spec, &device_type) &&
        add_type(module, &memory_spec, &memory_type) &&
        add_type(module, &bracket_spec, &bracket_type) &&
        PyModule_AddStringConstant(module, "version", zcb_version()) == 0)
        return module;
    Py_XDECREF(module);
    return NULL;
}
