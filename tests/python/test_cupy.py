import cupy
import pytest
from gpus import contents, filled, noise
from numpy.testing import assert_array_equal

import zcbuf.cuda
import zcbuf.cupy

SHAPE = (300, 512)
SLOW = cupy.RawKernel(
    'extern "C" __global__ void slow() { for (long long t = clock64(); clock64() - t < 2e7;); }',
    "slow",
)


def test_the_cpu_waits_for_the_current_stream(device):
    buffer = filled(device, noise(SHAPE))
    streams = [cupy.cuda.Stream(non_blocking=True), cupy.cuda.Stream.null, cupy.cuda.Stream.ptds]
    for number, stream in enumerate(streams * 2, 1):
        with stream, zcbuf.cupy.access(buffer.write()) as (array,):
            SLOW((1,), (1,), ())
            cupy.add(array, 1, out=array)
        assert_array_equal(contents(buffer), noise(SHAPE) + number)


@pytest.mark.parametrize("side_stream", [False, True])
@pytest.mark.parametrize(
    "take",
    [cupy.from_dlpack, lambda view: cupy.from_dlpack(view.__dlpack__(stream=-1)), cupy.asarray],
    ids=["versioned", "legacy", "array_interface"],
)
def test_cupy_takes_a_view_in_place(device, take, side_stream):
    source = filled(device, noise(SHAPE), pitch_alignment=4096)
    target = device.empty(SHAPE, "uint8", pitch_alignment=4096)
    stream = cupy.cuda.Stream(non_blocking=True) if side_stream else cupy.cuda.Stream.null
    with stream, zcbuf.cuda.access(source.read(), target.overwrite(), stream=stream) as views:
        arrays = [take(view) for view in views]
        assert [each.data.ptr for each in arrays] == [view.address for view in views]
        cupy.add(arrays[0], 1, out=arrays[1])
    assert_array_equal(contents(target), noise(SHAPE) + 1)


def test_an_array_outlives_its_buffer_and_device(gpu, policy):
    with gpu.open(policy=policy) as device:
        with filled(device, noise(SHAPE)) as buffer, gpu.access(buffer.read()) as (array,):
            kept = array[1:]
        del array
        device.trim()
        filled(device, noise(SHAPE, 1)).close()
    assert_array_equal(cupy.add(kept, 1).get(), noise(SHAPE)[1:] + 1)
