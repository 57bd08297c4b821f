"""Arrays that outlive their blocks, buffers and devices."""

import gc
import weakref

import numpy
import pytest
from gpus import contents, filled, increment, noise
from numpy.testing import assert_array_equal

import zcbuf

# Too large for a slab, so that a freed buffer is unmapped.
SHAPE = (300, 512)


def test_an_array_outlives_its_buffer_and_device(gpu, policy):
    with gpu.open(policy=policy) as device:
        with filled(device, noise(SHAPE)) as buffer:
            increment(gpu, buffer)
            with buffer.read() as array:
                kept = memoryview(array[1:])
        del array
        device.trim()
        filled(device, noise(SHAPE, 1)).close()
    assert_array_equal(kept, noise(SHAPE)[1:] + 1)


def test_an_old_array_can_be_touched_while_the_gpu_works(gpu, device):
    buffer = device.empty(SHAPE, "uint8", gpu_use="many")
    with buffer.overwrite() as old:
        old[:] = 1
    with gpu.access(buffer.write()) as (array,):
        gpu.increment(array, array)
        assert old[0, 0] in (1, 2)


def test_the_last_array_frees_the_buffer(gpu, device):
    with filled(device, noise(SHAPE)) as buffer:
        with buffer.read() as cpu_array:
            pass
        with gpu.access(buffer.read()) as (array,):
            kept = gpu.keep(array)
    del array, cpu_array
    assert device.counters.live_buffers == 1
    del kept
    assert device.counters.live_buffers == 0


def test_an_array_turns_read_only_with_its_block(device):
    buffer = device.empty(SHAPE, "uint8")
    with buffer.overwrite() as array:
        array[:] = 1
    with pytest.raises(ValueError, match="read-only"):
        array[:] = 2
    with buffer.read() as array, pytest.raises(ValueError, match="read-only"):
        array[:] = 3
    assert (contents(buffer) == 1).all()


def test_closing_inside_a_block_waits_for_its_end(gpu, device):
    source, target = filled(device, noise(SHAPE)), device.empty(SHAPE, "uint8")
    with gpu.access(source.read(), target.overwrite()) as arrays:
        source.close()
        filled(device, noise(SHAPE, 1)).close()
        gpu.increment(*arrays)
    assert_array_equal(contents(target), noise(SHAPE) + 1)


def test_an_abandoned_block_ends(gpu, device):
    buffer = filled(device, noise(SHAPE))
    block = gpu.access(buffer.write())
    (array,) = block.__enter__()
    gpu.increment(array, array)
    del block
    assert_array_equal(contents(buffer), noise(SHAPE) + 1)


def test_a_buffer_keeps_what_it_wraps(wrapping_device):
    array = noise(SHAPE)
    alive = weakref.ref(array)
    buffer = wrapping_device.wrap(array)
    del array
    assert_array_equal(contents(buffer), noise(SHAPE))
    assert alive() is not None
    buffer.close()
    assert alive() is None


def test_wrapped_memory_cannot_be_resized(wrapping_device):
    data = bytearray(100)
    with wrapping_device.wrap(data), pytest.raises(BufferError):
        data.extend(bytes(10000))
    data.extend(bytes(10000))


@pytest.mark.parametrize("closed", [True, False])
def test_results_reach_a_wrapped_array_though_a_gpu_array_lives(gpu, wrapping_device, closed):
    image = noise(SHAPE)
    buffer = wrapping_device.wrap(image, flow="to_gpu")
    with gpu.access(buffer.write()) as (array,):
        gpu.increment(array, array)
    if closed:
        buffer.close()
    del buffer
    assert_array_equal(image, noise(SHAPE) + 1)
    image[:] = 0
    with pytest.raises(zcbuf.ConflictError, match="GPU array"):
        wrapping_device.wrap(image)
    del array
    assert not numpy.any(image)
    wrapping_device.wrap(image).close()


def test_results_reach_a_wrapped_array_that_is_collected_inside_a_block(gpu, wrapping_device):
    image = noise(SHAPE)
    cycle = [gpu.access(wrapping_device.wrap(image, flow="to_gpu").write())]
    cycle.append(cycle)
    (array,) = cycle[0].__enter__()
    gpu.increment(array, array)
    del cycle
    gc.collect()
    assert_array_equal(image, noise(SHAPE) + 1)
    image[:] = 0
    del array
    assert not numpy.any(image)


def test_a_wrapped_buffer_stays_open_while_a_block_is(gpu, wrapping_device):
    image = noise(SHAPE)
    with wrapping_device.wrap(image) as buffer, gpu.access(buffer.write()) as (array,):
        with pytest.raises(zcbuf.ConflictError):
            buffer.close()
        gpu.increment(array, array)
    assert_array_equal(image, noise(SHAPE) + 1)
