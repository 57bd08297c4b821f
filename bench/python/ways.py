"""Ways to take a frame from NumPy to the GPU and its result back.

A way rewrites its input, then times the frame until the result can be read, then checks that.
"""

import importlib
from collections.abc import Callable
from time import perf_counter_ns
from typing import Any, NamedTuple

import numpy
from workloads import Frame, Kernels, Workload

import zcbuf


class Way(NamedTuple):
    # Takes the kernels, the input and the expected result. Gives nanoseconds.
    frame: Callable[[Kernels, Frame, Frame], int]
    methods: tuple[str, ...] = ()


def check(result: Frame, expected: Frame) -> None:
    if not numpy.array_equal(result, expected):
        raise ValueError(f"{numpy.count_nonzero(result != expected)} bytes of a result are wrong")


def by_hand(array: Frame, round_trip: Callable[[Kernels], Frame]) -> Way:
    def frame(kernels: Kernels, source: Frame, expected: Frame) -> int:
        numpy.copyto(array, source)
        start = perf_counter_ns()
        result = round_trip(kernels)
        elapsed = perf_counter_ns() - start
        check(result, expected)
        return elapsed

    return Way(frame)


def torch_ways(sample: Frame, result: Frame) -> dict[str, Way]:
    import torch

    array = numpy.empty_like(sample)
    source = torch.empty(sample.shape, dtype=torch.uint8, device="cuda")
    target = torch.empty(result.shape, dtype=torch.uint8, device="cuda")
    pinned_source = torch.empty(sample.shape, dtype=torch.uint8, pin_memory=True)
    pinned_target = torch.empty(result.shape, dtype=torch.uint8, pin_memory=True)
    pinned_result: Frame = pinned_target.numpy()
    stream = torch.cuda.current_stream()

    def pageable(kernels: Kernels) -> Any:
        kernels(torch.from_numpy(array).cuda(), target)
        return target.cpu().numpy()

    def pinned(kernels: Kernels) -> Frame:
        source.copy_(pinned_source, non_blocking=True)
        kernels(source, target)
        pinned_target.copy_(target, non_blocking=True)
        stream.synchronize()
        return pinned_result

    return {"pageable": by_hand(array, pageable), "pinned": by_hand(pinned_source.numpy(), pinned)}


def cupy_ways(sample: Frame, result: Frame) -> dict[str, Way]:
    import cupy
    import cupyx

    array = numpy.empty_like(sample)
    source = cupy.empty(sample.shape, numpy.uint8)
    target = cupy.empty(result.shape, numpy.uint8)
    pinned_source: Frame = cupyx.empty_pinned(sample.shape, numpy.uint8)
    pinned_result: Frame = cupyx.empty_pinned(result.shape, numpy.uint8)
    stream = cupy.cuda.get_current_stream()
    runtime = cupy.cuda.runtime
    up = (source.data.ptr, pinned_source.ctypes.data, sample.nbytes, runtime.memcpyHostToDevice)
    down = (pinned_result.ctypes.data, target.data.ptr, result.nbytes, runtime.memcpyDeviceToHost)

    def pageable(kernels: Kernels) -> Any:
        kernels(cupy.asarray(array), target)
        return target.get()

    def pinned(kernels: Kernels) -> Frame:
        runtime.memcpyAsync(*up, stream.ptr)
        kernels(source, target)
        runtime.memcpyAsync(*down, stream.ptr)
        stream.synchronize()
        return pinned_result

    return {"pageable": by_hand(array, pageable), "pinned": by_hand(pinned_source, pinned)}


def by_zcbuf(
    framework: str, source: zcbuf.Buffer, target: zcbuf.Buffer, ordinary: Frame | None = None
) -> Way:
    """With `ordinary`, the frame is produced there, and its copy into the buffer is timed."""
    access = importlib.import_module(f"zcbuf.{framework}").access

    def frame(kernels: Kernels, pixels: Frame, expected: Frame) -> int:
        # The clock starts inside the block, since its end may start an upload.
        with source.overwrite() as array:
            numpy.copyto(array if ordinary is None else ordinary, pixels)
            start = perf_counter_ns()
            if ordinary is not None:
                numpy.copyto(array, ordinary)
        with access(source.read(), target.overwrite()) as (gpu_source, gpu_target):
            kernels(gpu_source, gpu_target)
        with target.read() as result:
            elapsed = perf_counter_ns() - start
            check(result, expected)
        return elapsed

    return Way(frame, (source.info.method, target.info.method))


def all_ways(
    device: zcbuf.Device, workload: Workload, sample: Frame, result: Frame
) -> dict[str, Way]:
    def source(policy: zcbuf.Policy = "fastest") -> zcbuf.Buffer:
        description: zcbuf.Description = {**workload.reads, "policy": policy}
        return device.empty(sample.shape, sample.dtype, **description)

    def target(policy: zcbuf.Policy = "fastest") -> zcbuf.Buffer:
        description: zcbuf.Description = {**workload.writes, "policy": policy}
        return device.empty(result.shape, result.dtype, **description)

    framework = workload.framework
    wrapped = device.wrap(numpy.empty_like(sample), **workload.reads)
    return {
        **(torch_ways if framework == "torch" else cupy_ways)(sample, result),
        "zcbuf": by_zcbuf(framework, source(), target()),
        "zcbuf-share": by_zcbuf(framework, source("must-share"), target("must-share")),
        "zcbuf-copy": by_zcbuf(framework, source("must-copy"), target("must-copy")),
        "zcbuf-copy-in": by_zcbuf(framework, source("must-copy"), target("must-share")),
        "zcbuf-copy-out": by_zcbuf(framework, source("must-share"), target("must-copy")),
        "ordinary-wrapped": by_zcbuf(framework, wrapped, target()),
        "ordinary-copied": by_zcbuf(framework, source(), target(), numpy.empty_like(sample)),
    }
