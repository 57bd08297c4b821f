"""DLPack and the CUDA array interface, on the stand-in."""

import ctypes
import threading
from types import SimpleNamespace

import numpy
import pytest
from gpus import contents, filled, increment, noise
from numpy.testing import assert_array_equal

import zcbuf
import zcbuf.cuda

capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
rename_capsule = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_SetName", ctypes.pythonapi)
)
USED_NAME = b"used_dltensor_versioned"


def through_numpy(view, versioned, cpu_address):
    """Points the capsule at the CPU's side of the bytes, so that NumPy's own parser takes it."""
    capsule = view.__dlpack__(max_version=(1, 0) if versioned else None)
    name, tensor_offset = (b"dltensor_versioned", 32) if versioned else (b"dltensor", 0)
    tensor = capsule_pointer(capsule, name) + tensor_offset
    data, device = ctypes.c_uint64.from_address(tensor), (ctypes.c_int * 2).from_address(tensor + 8)
    assert data.value == view.address
    assert tuple(device) == view.__dlpack_device__() == (2, 0)
    data.value, device[0] = cpu_address, 1
    return numpy.from_dlpack(type("Producer", (), {"__dlpack__": lambda *_, **__: capsule})())


@pytest.fixture
def stream(gpu):
    handle = ctypes.c_void_p()
    gpu.call("cuStreamCreate", ctypes.byref(handle), 1)
    yield handle.value
    gpu.call("cuStreamDestroy_v2", handle)


@pytest.mark.parametrize("versioned", [False, True])
@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i4", "u8", "f2", "f4", "f8", "c8", "c16"])
def test_numpy_understands_the_capsule(gpu, versioned, dtype):
    device = gpu.open()
    values = (noise((5, 3, 2)) % 100).astype(dtype)
    with filled(device, values, pitch_alignment=256) as buffer:
        with buffer.read(slice(1, 4)) as rows:
            cpu_address = rows.ctypes.data
        with zcbuf.cuda.access(buffer.read(slice(1, 4))) as (view,):
            array = through_numpy(view, versioned, cpu_address)
    del rows, view
    assert_array_equal(array, values[1:4], strict=True)
    assert device.counters.live_buffers == 1
    del array
    assert device.counters.live_buffers == 0


def test_only_a_read_is_marked_read_only(device):
    buffer = device.empty((), "f4")
    with buffer.overwrite() as array:
        pass
    for use, writeable in ((buffer.read(), False), (buffer.write(), True)):
        with zcbuf.cuda.access(use) as (view,):
            assert through_numpy(view, True, array.ctypes.data).flags.writeable == writeable
            assert view.__cuda_array_interface__["data"][1] is False


def test_read_only_memory_is_never_offered_as_writable(wrapping_device):
    with zcbuf.cuda.access(wrapping_device.wrap(bytes(64)).read()) as (view,):
        assert view.__cuda_array_interface__["data"][1] is True
        with pytest.raises(BufferError, match="read-only"):
            view.__dlpack__()


def test_the_deleter_needs_no_gil(gpu, device):
    with zcbuf.cuda.access(device.empty(8).write()) as (view,):
        capsule = gpu.keep(view)
    tensor = capsule_pointer(capsule, b"dltensor_versioned")
    rename_capsule(capsule, USED_NAME)
    del view, capsule
    assert device.counters.live_buffers == 1
    # ctypes drops the GIL for a call through a CFUNCTYPE.
    deleter = ctypes.CFUNCTYPE(None, ctypes.c_void_p).from_address(tensor + 16)
    thread = threading.Thread(target=deleter, args=(tensor,))
    thread.start()
    thread.join()
    assert device.counters.live_buffers == 0


def test_every_form_of_stream_is_waited_for(gpu, device, stream):
    buffer = filled(device, noise((8, 8)))
    forms = [
        stream,
        SimpleNamespace(cuda_stream=stream),
        SimpleNamespace(ptr=stream),
        SimpleNamespace(__cuda_stream__=lambda: (0, stream)),
    ]
    for number, form in enumerate(forms, 1):
        increment(gpu, buffer)
        with zcbuf.cuda.access(buffer.write(), stream=form) as (view,):
            assert view.__cuda_array_interface__["stream"] == stream
            gpu.increment(view, view)
        assert_array_equal(contents(buffer), noise((8, 8)) + 2 * number)


def test_a_consumer_on_another_stream_is_refused(device, stream):
    buffer = device.empty(8)
    for own, same, others in ((None, [None, 0, 1], [2, stream]), (stream, [stream], [None, 1])):
        with zcbuf.cuda.access(buffer.write(), stream=own) as (view,):
            for consumer in [*same, -1]:
                view.__dlpack__(stream=consumer, dl_device=(2, 0), copy=False)
            for consumer in others:
                with pytest.raises(BufferError, match="pass the consumer's stream"):
                    view.__dlpack__(stream=consumer)


@pytest.mark.parametrize(
    ("dtype", "options"),
    [(">f4", {}), ("g", {}), ("i4,i4", {}), ("f4", {"copy": True}), ("f4", {"dl_device": (1, 0)})],
)
def test_what_dlpack_cannot_give(gpu, dtype, options):
    with zcbuf.cuda.access(gpu.open().empty(8, dtype).write()) as (view,):
        with pytest.raises(BufferError):
            view.__dlpack__(**options)


def test_a_view_exports_nothing_after_its_block(device):
    with zcbuf.cuda.access(device.empty(8).write()) as (view,):
        pass
    for export in (view.__dlpack__, lambda: view.__cuda_array_interface__, lambda: view.address):
        with pytest.raises(BufferError, match="has ended"):
            export()


@pytest.mark.parametrize(("stream", "error"), [(-1, zcbuf.InvalidError), ("default", TypeError)])
def test_bad_streams(gpu, stream, error):
    with pytest.raises(error):
        zcbuf.cuda.access(gpu.open().empty(8).read(), stream=stream)


def test_a_driver_failure_carries_its_code(gpu):
    device = gpu.open(policy="must-copy")
    gpu.driver.standin_cuda_fail(b"cuStreamGetCtx", ctypes.c_size_t(1), 400)
    with pytest.raises(zcbuf.Error, match="cuStreamGetCtx") as raised:
        increment(gpu, device.empty((8, 8), "uint8"))
    assert raised.value.driver_code == 400
    del raised
