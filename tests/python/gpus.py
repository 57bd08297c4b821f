"""What the common tests need of each GPU module: a device, a block, and target = source + 1."""

import ctypes
import re
from pathlib import Path

import numpy

import zcbuf


class OpenCL:
    SOURCE = """
    __kernel void increment(__global const uchar *source, int source_offset, int source_pitch,
                            __global uchar *target, int target_offset, int target_pitch)
    {
        int x = get_global_id(0), y = get_global_id(1);
        target[target_offset + y * target_pitch + x] =
            source[source_offset + y * source_pitch + x] + 1;
    }
    """

    def __init__(self):
        import pyopencl

        import zcbuf.opencl

        self.context = pyopencl.create_some_context(interactive=False)
        self.queue = pyopencl.CommandQueue(self.context)
        self.kernel = pyopencl.Program(self.context, self.SOURCE).build().increment
        self.module = zcbuf.opencl

    def open(self, **options):
        return self.module.adopt(self.queue, **options)

    def access(self, *uses):
        return self.module.access(*uses, queue=self.queue)

    def keep(self, array):
        return array.base_data

    def increment(self, source, target):
        arguments = [
            value
            for array in (source, target)
            for value in (array.base_data, numpy.int32(array.offset), numpy.int32(array.strides[0]))
        ]
        self.kernel(self.queue, source.shape[::-1], (1, 1), *arguments)


class StandIn:
    """A consumer of the CUDA array interface, on the stand-in's driver API."""

    def __init__(self):
        import zcbuf.cuda

        self.access = zcbuf.cuda.access
        self.driver = ctypes.CDLL("libcuda.so.1")
        self.call("cuInit", 0)
        context = ctypes.c_void_p()
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        # The stand-in has these kernels built in, and knows the file by its entries.
        kernels = (Path(__file__).parents[1] / "common/kernels.cl").read_text()
        entries = "".join(f".entry {name}(\n" for name in re.findall(r"KERNEL (\w+)\(", kernels))
        self.module, self.kernel = ctypes.c_void_p(), ctypes.c_void_p()
        self.call("cuModuleLoadData", ctypes.byref(self.module), entries.encode())
        self.call("cuModuleGetFunction", ctypes.byref(self.kernel), self.module, b"add_rows")

    def call(self, function, *arguments):
        assert getattr(self.driver, function)(*arguments) == 0, function

    def close(self):
        self.call("cuModuleUnload", self.module)
        self.call("cuDevicePrimaryCtxRelease", 0)

    def open(self, **options):
        return zcbuf.Device("cuda:0", **options)

    def keep(self, view):
        return view.__dlpack__(stream=-1, max_version=(1, 0))

    def increment(self, source, target):
        source, target = source.__cuda_array_interface__, target.__cuda_array_interface__
        rows, columns = source["shape"]
        pitches = [(each["strides"] or (columns,))[0] for each in (source, target)]
        values = [ctypes.c_uint64(each["data"][0]) for each in (source, target)]
        values += map(ctypes.c_uint32, (0, pitches[0], 0, pitches[1], columns, rows, 1))
        pointers = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
        stream = ctypes.c_void_p(target["stream"])
        self.call("cuLaunchKernel", self.kernel, 1, 1, 1, 1, 1, 1, 0, stream, pointers, None)


class Framework:
    def open(self, **options):
        return zcbuf.Device("cuda:0", **options)

    def keep(self, array):
        return array[1:]

    def increment(self, source, target):
        self.add(source, 1, out=target)


class Torch(Framework):
    def __init__(self):
        import torch

        import zcbuf.torch

        self.access, self.add = zcbuf.torch.access, torch.add


class CuPy(Framework):
    def __init__(self):
        import cupy

        import zcbuf.cupy

        self.access, self.add = zcbuf.cupy.access, cupy.add


GPUS = {"opencl": OpenCL, "standin": StandIn, "torch": Torch, "cupy": CuPy}


def noise(shape, seed=0):
    return numpy.random.default_rng(seed).integers(0, 256, shape, numpy.uint8)


def filled(device, values, **description):
    buffer = device.empty(values.shape, values.dtype, **description)
    with buffer.overwrite() as array:
        array[...] = values
    return buffer


def contents(buffer):
    with buffer.read() as array:
        return array.copy()


def increment(gpu, buffer):
    with gpu.access(buffer.write()) as (array,):
        gpu.increment(array, array)
