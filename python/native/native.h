/* The objects of zcbuf._native. None can be closed: each lets go of its handle with its last
 * reference, so no array, thread or order of destruction can find one gone. */
#ifndef ZCB_PYTHON_NATIVE_H
#define ZCB_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <zcbuf/zcbuf.h>

typedef struct device_object {
    PyObject base;
    zcb_device *handle;
    uint64_t wait_slice_ns;
} device_object;

typedef struct memory_object {
    PyObject base;
    device_object *device;
    zcb_buffer *handle;
    Py_buffer wrapped; /* obj is NULL for memory that zcbuf allocated */
    bool given_to_cuda;
    void *opencl_queue; /* of the last OpenCL array, or NULL */
    PyObject *opencl_queue_owner;
} memory_object;

extern PyType_Spec device_spec, memory_spec, bracket_spec;
extern PyTypeObject *device_type, *memory_type, *bracket_type;

#define NATIVE_TYPE_FLAGS (Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION)

#define WITHOUT_GIL(statement)                                                                     \
    do {                                                                                           \
        PyThreadState *saved_thread = PyEval_SaveThread();                                         \
        statement;                                                                                 \
        PyEval_RestoreThread(saved_thread);                                                        \
    } while (0)

/* Raises the exception for this thread's last failed zcbuf call. Gives NULL. */
PyObject *raise_status(zcb_status status);

/* The last step of every type's destructor. */
void free_object(PyObject *object);

/* Calls `wait` without the GIL until it succeeds, `timeout` (nanoseconds, or None) is over, or a
 * signal handler raises. False means that an exception is set. */
bool wait_interruptibly(const device_object *device, zcb_status (*wait)(void *, uint64_t),
                        void *subject, PyObject *timeout);

PyObject *list_devices(PyObject *module, PyObject *unused);
PyObject *open_device(PyObject *module, PyObject *arguments);
PyObject *create_memory(PyObject *module, PyObject *arguments);
PyObject *begin_cpu(PyObject *module, PyObject *arguments);
PyObject *begin_cuda(PyObject *module, PyObject *arguments);
PyObject *begin_opencl(PyObject *module, PyObject *arguments);
PyObject *export_dlpack(PyObject *module, PyObject *arguments);

#endif
