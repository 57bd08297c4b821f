"""Frames from NumPy through CuPy and back."""

import cupy
import numpy

import zcbuf
import zcbuf.cupy

device = zcbuf.Device("cuda")
frame = device.empty((360, 640, 3), "uint8", flow="to_gpu", gpu_use="once")
negative = device.empty((360, 640, 3), "uint8", flow="to_cpu", gpu_use="once")

for number in range(10):
    with frame.overwrite() as pixels:
        pixels[:] = number
    with zcbuf.cupy.access(frame.read(), negative.overwrite()) as (source, target):
        cupy.invert(source, out=target)
    with negative.read() as result:
        numpy.testing.assert_array_equal(result, 255 - number)

print(f"10 frames, {frame.info.verdict} by {frame.info.method}")
