import copy
import os
import pickle

import numpy
import pytest
from gpus import contents, filled, noise
from numpy.testing import assert_array_equal

import zcbuf


@pytest.fixture
def device(gpu):
    return gpu.open()


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        ((0,), {}, zcbuf.InvalidError, "no bytes"),
        (((4, -1),), {}, zcbuf.InvalidError, "a length is -1"),
        (((1 << 40, 1 << 40),), {}, zcbuf.InvalidError, "size in bytes"),
        ((1 << 50,), {}, MemoryError, "bytes"),
        ((2.5,), {}, TypeError, "integer"),
        ((4, object), {}, zcbuf.InvalidError, "Python objects"),
        ((4,), {"flow": "up"}, zcbuf.InvalidError, "flow is 'up'"),
        ((4,), {"flwo": "to_gpu"}, TypeError, "no option 'flwo'"),
        ((4,), {"method": "opencl.naïve"}, zcbuf.Error, "opencl.naïve"),
        ((4,), {"pitch_alignment": -4}, zcbuf.InvalidError, "pitch_alignment"),
    ],
)
def test_bad_allocation(device, arguments, options, error, message):
    with pytest.raises(error, match=message):
        device.empty(*arguments, **options)
    assert device.counters.live_buffers == 0


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [((), "f8"), (5, "?"), ((2, 3), ">i2"), ((2, 3), "3u1"), (4, "i4,f2"), (3, "M8[s]")],
)
def test_shapes_and_types_are_numpys(device, shape, dtype):
    expected = numpy.ones(shape, dtype)
    buffer = device.empty(shape, dtype)
    with buffer.overwrite() as array:
        assert (array.shape, array.dtype) == (buffer.shape, buffer.dtype)
        array[...] = expected
    assert_array_equal(contents(buffer), expected, strict=True)
    assert_array_equal(contents(device.wrap(expected)), expected, strict=True)


@pytest.mark.parametrize(
    "view",
    [
        lambda image: image.T,
        lambda image: image[::-1],
        lambda image: image[:, ::2],
        lambda image: numpy.broadcast_to(image[0], image.shape),
        lambda image: image[:0],
        lambda image: image.astype(object),
    ],
)
def test_arrays_that_cannot_be_wrapped(device, view):
    with pytest.raises(zcbuf.InvalidError):
        device.wrap(view(noise((8, 8))))


def test_wrapping_never_copies(device):
    with pytest.raises(TypeError):
        device.wrap([1, 2, 3])


@pytest.mark.parametrize("rows", [slice(3, 3), slice(9, 12), slice(0, 8, 2), slice(None, None, -1)])
def test_bad_rows(device, rows):
    with pytest.raises(zcbuf.InvalidError, match="adjacent"), device.empty(8).overwrite(rows):
        pass


@pytest.mark.parametrize("timeout", [-1, float("nan")])
def test_bad_timeout(device, timeout):
    with pytest.raises(zcbuf.InvalidError, match="timeout"):
        device.empty(8).read(timeout=timeout)


def test_bad_blocks(gpu, device):
    buffer = filled(device, noise((8, 8)))
    with pytest.raises(TypeError, match=r"buffer\.read\(\)"), gpu.access(buffer):
        pass
    with pytest.raises(zcbuf.InvalidError, match="at least one"), gpu.access():
        pass
    for block in (buffer.read(), gpu.access(buffer.read())):
        with block, pytest.raises(zcbuf.InvalidError, match="already open"), block:
            pass
    with (
        pytest.raises(zcbuf.WrongDeviceError),
        gpu.access(buffer.read(), gpu.open().empty(1).read()),
    ):
        pass
    with pytest.raises(zcbuf.InvalidError, match="AT_REST"):
        buffer.reclaim()
    with buffer.write() as array:
        assert_array_equal(array, noise((8, 8)))


def test_closed_handles(gpu, device):
    buffer = device.empty(8)
    use = buffer.read()
    for _ in range(2):
        buffer.close()
        device.close()
    for call in (use.__enter__, gpu.access(use).__enter__, buffer.reclaim, device.trim):
        with pytest.raises(zcbuf.InvalidError, match="closed"):
            call()
    assert "closed" in repr(buffer)


def test_bad_devices(gpu):
    assert gpu.open().info in zcbuf.devices()
    with pytest.raises(zcbuf.NoDeviceError, match="opencl:99"):
        zcbuf.Device("opencl:99")
    with pytest.raises(zcbuf.InvalidError, match="policy"):
        zcbuf.Device(policy="must_copy")
    with pytest.raises(zcbuf.NoMemoryError):
        gpu.open(max_bytes=1 << 20).empty(1 << 22, "uint8")


@pytest.mark.parametrize("duplicate", [copy.copy, pickle.dumps])
def test_a_buffer_cannot_be_duplicated(device, duplicate):
    with pytest.raises(TypeError, match="cannot be pickled or copied"):
        duplicate(device.empty(8))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_gets_an_error(device):
    buffer = device.empty(8)
    child = os.fork()
    if child == 0:
        try:
            contents(buffer)
        except zcbuf.ForkedError:
            buffer.close()
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
