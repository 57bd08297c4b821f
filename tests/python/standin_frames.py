"""A few frames through the CUDA array interface, for the tracer to watch."""

from gpus import StandIn, contents, noise
from numpy.testing import assert_array_equal

gpu = StandIn()
with gpu.open() as device, device.empty((48, 64), "uint8", gpu_use="once") as frame:
    for number in range(5):
        with frame.overwrite() as pixels:
            pixels[:] = noise(frame.shape, number)
        with gpu.access(frame.write()) as (view,):
            gpu.increment(view, view)
        assert_array_equal(contents(frame), noise(frame.shape, number) + 1)
    print(f"5 frames, {frame.info.verdict} by {frame.info.method}")
del pixels, view
gpu.close()
