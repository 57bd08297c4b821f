"""Runs frames through the installed package, and says where it was loaded from."""

import numpy
import pyopencl

import zcbuf
import zcbuf.opencl

KERNEL = "kernel void square(global uint *v) { uint i = get_global_id(0); v[i] *= v[i]; }"
COUNT = 65536


def main() -> None:
    with zcbuf.Device("opencl") as device, device.empty(COUNT, numpy.uint32) as numbers:
        queue = pyopencl.CommandQueue(zcbuf.opencl.context(device))
        square = pyopencl.Program(queue.context, KERNEL).build().square
        for frame in range(3):
            values = numpy.arange(frame, frame + COUNT, dtype=numpy.uint32)
            with numbers.overwrite() as array:
                array[:] = values
            with zcbuf.opencl.access(numbers.write(), queue=queue) as (on_gpu,):
                square(queue, (COUNT,), None, on_gpu.data)
            with numbers.read() as array:
                if not numpy.array_equal(array, values * values):
                    raise SystemExit(f"frame {frame} is wrong")
        print(f"{COUNT} squares are right: {numbers.info.method}, {numbers.info.verdict}")
    print(f"version {zcbuf.__version__} in {zcbuf.__file__}")


if __name__ == "__main__":
    main()
