"""Frames from NumPy through a PyOpenCL kernel and back."""

import numpy
import pyopencl

import zcbuf
import zcbuf.opencl

SOURCE = """
__kernel void invert(__global const uchar *source, __global uchar *target)
{
    target[get_global_id(0)] = ~source[get_global_id(0)];
}
"""

context = pyopencl.create_some_context(interactive=False)
queue = pyopencl.CommandQueue(context)
invert = pyopencl.Program(context, SOURCE).build().invert

device = zcbuf.opencl.adopt(queue)
frame = device.empty((360, 640, 3), "uint8", flow="to_gpu", gpu_use="once")
negative = device.empty((360, 640, 3), "uint8", flow="to_cpu", gpu_use="once")

for number in range(10):
    with frame.overwrite() as pixels:
        pixels[:] = number
    with zcbuf.opencl.access(frame.read(), negative.overwrite(), queue=queue) as (source, target):
        invert(queue, (source.size,), None, source.data, target.data)
    with negative.read() as result:
        numpy.testing.assert_array_equal(result, 255 - number)

print(f"10 frames, {frame.info.verdict} by {frame.info.method}")
