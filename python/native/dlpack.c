/* DLPack capsules over CUDA memory. The structs follow the DLPack 1.0 ABI; distributions' headers
 * are too old to have the versioned one. */
#include "native.h"

#include <stdlib.h>

#define LEGACY_NAME "dltensor"
#define VERSIONED_NAME "dltensor_versioned"

enum {
    DL_CUDA = 2,
    DL_FLAG_READ_ONLY = 1
};

typedef struct dl_tensor {
    void *data;
    int32_t device_type;
    int32_t device_id;
    int32_t ndim;
    uint8_t type_code;
    uint8_t type_bits;
    uint16_t type_lanes;
    int64_t *shape;
    int64_t *strides;
    uint64_t byte_offset;
} dl_tensor;

typedef struct dl_legacy {
    dl_tensor tensor;
    void *manager;
    void (*deleter)(struct dl_legacy *self);
} dl_legacy;

typedef struct dl_versioned {
    uint32_t major;
    uint32_t minor;
    void *manager;
    void (*deleter)(struct dl_versioned *self);
    uint64_t flags;
    dl_tensor tensor;
} dl_versioned;

/* A capsule points to one of the two forms. */
typedef struct loan {
    dl_legacy legacy;
    dl_versioned versioned;
    PyObject *memory;
    int64_t extents[]; /* the shape, then the strides */
} loan;

/* Consumers call this from any thread, even after the interpreter has gone. */
static void end_loan(loan *lent)
{
    if (Py_IsInitialized()) {
        PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF(lent->memory);
        PyGILState_Release(state);
    }
    free(lent);
}

static void delete_legacy(dl_legacy *self)
{
    end_loan(self->manager);
}

static void delete_versioned(dl_versioned *self)
{
    end_loan(self->manager);
}

/* A consumer renames the capsule, and the loan is then its to end. */
static void destroy_capsule(PyObject *capsule)
{
    if (PyCapsule_IsValid(capsule, LEGACY_NAME))
        delete_legacy(PyCapsule_GetPointer(capsule, LEGACY_NAME));
    else if (PyCapsule_IsValid(capsule, VERSIONED_NAME))
        delete_versioned(PyCapsule_GetPointer(capsule, VERSIONED_NAME));
}

static bool read_extents(PyObject *tuple, int64_t *extents)
{
    for (Py_ssize_t i = 0; i < PyTuple_Size(tuple) && !PyErr_Occurred(); i++)
        extents[i] = PyLong_AsLongLong(PyTuple_GetItem(tuple, i));
    return !PyErr_Occurred();
}

PyObject *export_dlpack(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *memory, *extents;
    unsigned long long address;
    dl_tensor tensor = {.device_type = DL_CUDA, .type_lanes = 1};
    int versioned, read_only;
    if (!PyArg_ParseTuple(arguments, "O!KibbO!pp", memory_type, &memory, &address,
                          &tensor.device_id, &tensor.type_code, &tensor.type_bits, &PyTuple_Type,
                          &extents, &versioned, &read_only))
        return NULL;
    size_t count = (size_t)PyTuple_Size(extents);
    loan *lent = malloc(sizeof *lent + count * sizeof(int64_t));
    if (!lent)
        return PyErr_NoMemory();
    tensor.data = (void *)(uintptr_t)address;
    tensor.ndim = (int32_t)(count / 2);
    tensor.shape = lent->extents;
    tensor.strides = lent->extents + tensor.ndim;
    lent->memory = Py_NewRef(memory);
    lent->legacy = (dl_legacy){tensor, lent, delete_legacy};
    lent->versioned =
        (dl_versioned){1, 0, lent, delete_versioned, read_only ? DL_FLAG_READ_ONLY : 0, tensor};

    PyObject *capsule = NULL;
    if (read_extents(extents, lent->extents))
        capsule = versioned ? PyCapsule_New(&lent->versioned, VERSIONED_NAME, destroy_capsule)
                            : PyCapsule_New(&lent->legacy, LEGACY_NAME, destroy_capsule);
    if (!capsule)
        end_loan(lent);
    return capsule;
}
