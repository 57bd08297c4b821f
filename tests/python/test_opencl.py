import mmap
import subprocess
import sys

import numpy
import pyopencl
import pytest
from gpus import contents, filled, noise
from numpy.testing import assert_array_equal

import zcbuf
import zcbuf.cuda
import zcbuf.opencl


def test_pyopencl_takes_the_arrays_on_a_context_that_zcbuf_opened(policy):
    device = zcbuf.Device("opencl", policy=policy, wait="sleep")
    queue = pyopencl.CommandQueue(zcbuf.opencl.context(device))
    values = numpy.arange(24, dtype="float32").reshape(4, 6)
    buffer = filled(device, values)
    with zcbuf.opencl.access(buffer.write(), queue=queue) as (array,):
        assert (array.shape, array.dtype, array.size) == (values.shape, values.dtype, values.size)
        assert_array_equal(array[1:].get(), values[1:])
        array.set(-values)
    assert_array_equal(contents(buffer), -values)


def test_an_array_outlives_its_buffer_and_device(gpu, policy):
    values = noise((300, 512))
    with gpu.open(policy=policy) as device:
        with filled(device, values) as buffer, gpu.access(buffer.read()) as (array,):
            kept = array[1:]
        del array
        device.trim()
        filled(device, ~values).close()
    assert_array_equal(kept.get(), values[1:])


def test_wrong_queues(gpu, device):
    buffer = device.empty(8)
    foreign = pyopencl.CommandQueue(pyopencl.Context(gpu.context.devices))
    with pytest.raises(zcbuf.WrongDeviceError), zcbuf.opencl.access(buffer.read(), queue=foreign):
        pass
    with (
        pytest.raises(TypeError, match="Context"),
        zcbuf.opencl.access(buffer.read(), queue=gpu.context),
    ):
        pass
    with pytest.raises(TypeError, match="Context"):
        zcbuf.opencl.adopt(gpu.context)
    with pytest.raises(zcbuf.WrongDeviceError, match="CUDA"), zcbuf.cuda.access(buffer.read()):
        pass


def test_an_array_is_the_last_to_hold_shared_wrapped_memory(gpu):
    pages = mmap.mmap(-1, 1 << 18)
    with gpu.open(policy="must-share").wrap(pages) as buffer, gpu.access(buffer.read()) as (array,):
        pass
    with pytest.raises(BufferError):
        pages.close()
    del array
    pages.close()


def test_a_buffer_that_outlives_the_modules_closes_quietly():
    program = """
import os, zcbuf
os.kept = zcbuf.Device("opencl", policy="must-copy").wrap(bytearray(8)), zcbuf._buffer
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert b"Exception" not in result.stderr
