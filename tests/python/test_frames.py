"""The data, through each GPU module, shared and copied."""

import dataclasses
import mmap

import numpy
import pytest
from gpus import contents, filled, increment, noise
from numpy.testing import assert_array_equal

import zcbuf

SHAPE = (37, 101)


@pytest.mark.parametrize("pitch_alignment", [1, 256])
def test_changing_frames(gpu, device, policy, pitch_alignment):
    source = device.empty(SHAPE, "uint8", flow="to_gpu", pitch_alignment=pitch_alignment)
    target = device.empty(SHAPE, "uint8", flow="to_cpu", pitch_alignment=pitch_alignment)
    assert source.strides == (max(pitch_alignment, SHAPE[1]), 1)
    for number in range(5):
        with source.overwrite() as array:
            array[:] = noise(SHAPE, number)
        with gpu.access(source.read(), target.overwrite()) as arrays:
            gpu.increment(*arrays)
        assert_array_equal(contents(target), noise(SHAPE, number) + 1)

    counters = device.counters
    if policy == "must-share":
        assert source.info.verdict == target.info.verdict == "shared"
        assert counters.bytes_to_gpu == counters.bytes_to_cpu == 0
    else:
        assert source.info.verdict == target.info.verdict == "copied"
        assert counters.bytes_to_gpu == source.info.bytes_to_gpu >= 5 * source.nbytes
        assert counters.bytes_to_cpu == target.info.bytes_to_cpu >= 5 * target.nbytes


def test_counters_are_in_their_places(wrapping_device):
    device = wrapping_device
    with device.empty(1000, "uint8"), device.wrap(noise(SHAPE)):
        counters = device.counters
    assert (counters.live_buffers, counters.retiring_buffers) == (2, 0)
    assert counters.requested_bytes == 1000 < counters.reserved_bytes
    assert counters.pool_misses > counters.pool_hits == counters.bytes_to_cpu == 0
    assert counters.waits <= counters.wait_ns and counters.imports <= 1


def test_facts_are_frozen_and_can_grow(device):
    for facts in (device.info, device.counters, device.empty(1).info):
        with pytest.raises(TypeError):
            iter(facts)
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(facts, dataclasses.fields(facts)[0].name, None)


@pytest.mark.parametrize("flow", ["to_gpu", "both_ways"])
def test_a_copied_input_sets_off_when_it_is_written(gpu, device, policy, flow):
    buffer = filled(device, noise(SHAPE), flow=flow)
    early = policy == "must-copy" and flow == "to_gpu"
    assert buffer.info.bytes_to_gpu == (buffer.nbytes if early else 0)
    increment(gpu, buffer)
    assert_array_equal(contents(buffer), noise(SHAPE) + 1)


@pytest.mark.parametrize("pitch_alignment", [1, 256])
def test_rows_leave_the_rest_alone(gpu, device, pitch_alignment):
    expected = noise(SHAPE)
    buffer = filled(device, expected, pitch_alignment=pitch_alignment)
    with gpu.access(buffer.read(slice(2, 7)), buffer.overwrite(slice(-5, None))) as arrays:
        gpu.increment(*arrays)
    with buffer.overwrite(slice(10, 11)) as row:
        row[:] = 7
    increment(gpu, buffer)
    expected[-5:] = expected[2:7] + 1
    expected[10] = 7
    with buffer.read(slice(30, None)) as rows:
        assert_array_equal(rows, expected[30:] + 1)
    assert_array_equal(contents(buffer), expected + 1)


def test_a_block_can_be_entered_for_every_frame(gpu, device):
    buffer = filled(device, noise(SHAPE))
    block, result = gpu.access(buffer.write()), buffer.read()
    for number in range(1, 4):
        with block as (array,):
            gpu.increment(array, array)
        with result as array:
            assert_array_equal(array, noise(SHAPE) + number)


def test_work_before_an_exception_is_kept(gpu, device):
    buffer = filled(device, noise(SHAPE))
    with pytest.raises(ZeroDivisionError), gpu.access(buffer.write()) as (array,):
        gpu.increment(array, array)
        raise ZeroDivisionError
    assert_array_equal(contents(buffer), noise(SHAPE) + 1)


def test_a_block_opens_all_of_its_uses_or_none(gpu, device):
    free, held = filled(device, noise(SHAPE)), filled(device, noise(SHAPE))
    with held.write(), pytest.raises(zcbuf.ConflictError), gpu.access(free.write(), held.read()):
        pass
    assert_array_equal(contents(free), noise(SHAPE))


@pytest.mark.parametrize("region", [numpy.s_[:, :], numpy.s_[3:20, 5:50], numpy.s_[4:5, 1:]])
def test_wrapping_touches_only_the_region(gpu, wrapping_device, region):
    image = numpy.frombuffer(mmap.mmap(-1, 4096), numpy.uint8, 37 * 101).reshape(SHAPE)
    image[:] = expected = noise(SHAPE)
    with wrapping_device.wrap(image[region], gpu_use="once") as buffer:
        for number in range(3):
            with buffer.write() as array:
                assert numpy.shares_memory(array, image)
                array += number
            increment(gpu, buffer)
            expected[region] += number + 1
    assert_array_equal(image, expected)


def test_an_array_at_rest_needs_no_cpu_block(gpu, wrapping_device):
    image = numpy.empty(SHAPE, numpy.uint8)
    buffer = wrapping_device.wrap(image, at_rest=True)
    for number in range(3):
        image[:] = noise(SHAPE, number)
        increment(gpu, buffer)
        assert numpy.shares_memory(buffer.reclaim(), image)
        assert_array_equal(image, noise(SHAPE, number) + 1)


def test_read_only_memory_can_be_read(gpu, wrapping_device):
    image = numpy.frombuffer(noise(SHAPE).tobytes(), numpy.uint8).reshape(SHAPE)
    target = wrapping_device.empty(SHAPE, "uint8")
    with wrapping_device.wrap(image) as source:
        with gpu.access(source.read(), target.overwrite()) as arrays:
            gpu.increment(*arrays)
        with pytest.raises(zcbuf.BadMemoryError), gpu.access(source.write()):
            pass
    assert_array_equal(contents(target), image + 1)
