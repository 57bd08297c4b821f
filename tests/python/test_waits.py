"""Waits for work that an OpenCL user event holds back."""

import mmap
import signal
import sys
import threading

import numpy
import pyopencl
import pytest
from gpus import contents, filled, noise
from numpy.testing import assert_array_equal

import zcbuf

SHAPE = (8, 8)


@pytest.fixture
def held(gpu, device):
    """A buffer with an increment queued, and the call that lets it run."""
    buffer = filled(device, noise(SHAPE))
    gate = pyopencl.UserEvent(gpu.context)
    with gpu.access(buffer.write()) as (array,):
        pyopencl.enqueue_barrier(gpu.queue, wait_for=[gate])
        gpu.increment(array, array)
    yield buffer, lambda: gate.set_status(pyopencl.command_execution_status.COMPLETE)
    if gate.command_execution_status != pyopencl.command_execution_status.COMPLETE:
        gate.set_status(pyopencl.command_execution_status.COMPLETE)


@pytest.mark.parametrize("timeout", [0, 0.03])
def test_a_wait_times_out_and_can_be_tried_again(held, timeout):
    buffer, release = held
    with pytest.raises(zcbuf.BusyError), buffer.read(timeout=timeout):
        pass
    release()
    with buffer.read(timeout=float("inf")) as array:
        assert_array_equal(array, noise(SHAPE) + 1)


def test_other_threads_run_during_a_wait(held):
    buffer, release = held
    about_to_wait = threading.Event()
    thread = threading.Thread(target=lambda: about_to_wait.wait() and release())
    thread.start()
    # So that the thread gets the GIL only if the wait lets go of it.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        about_to_wait.set()
        with buffer.read(timeout=30) as array:
            assert_array_equal(array, noise(SHAPE) + 1)
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_a_signal_interrupts_a_wait(held):
    buffer, release = held
    handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            contents(buffer)
    finally:
        signal.signal(signal.SIGALRM, handler)
    release()
    assert_array_equal(contents(buffer), noise(SHAPE) + 1)


@pytest.mark.parametrize("wrapped", [False, True])
def test_memory_outlasts_the_work_of_an_array_that_outlived_it(gpu, device, wrapped):
    values = noise((300, 512)).ravel()
    pages = mmap.mmap(-1, values.size)
    pages[:] = values
    buffer = device.wrap(pages) if wrapped else filled(device, values)
    with gpu.access(buffer.read()) as (array,):
        pass
    del buffer

    gate = pyopencl.UserEvent(gpu.context)
    result = numpy.empty_like(values)
    copy = pyopencl.enqueue_copy(gpu.queue, result, array.data, wait_for=[gate], is_blocking=False)
    opener = threading.Timer(0.1, gate.set_status, [pyopencl.command_execution_status.COMPLETE])
    opener.start()
    del array
    pages[:] = ~values
    filled(device, ~values)
    copy.wait()
    opener.join()
    assert_array_equal(result, values)
