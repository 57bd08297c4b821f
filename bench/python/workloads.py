"""The GPU's work on a frame. Every way of moving the frame runs the same kernels."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray

import zcbuf

Frame = NDArray[numpy.uint8]
Kernels = Callable[[Any, Any], object]

BLUE, GREEN, RED, HALF = 3735, 19235, 9798, 16384
GROUP_SIZE = 256


class Workload(NamedTuple):
    name: str
    framework: str
    reference: Callable[[Frame], Frame]
    reads: zcbuf.Description
    writes: zcbuf.Description
    # Each way tries every setting, and its best one counts.
    settings: Mapping[str, Kernels]


def gray_of(frame: Frame) -> Frame:
    weighted = frame.astype(numpy.int32) @ numpy.array([BLUE, GREEN, RED], numpy.int32)
    return numpy.asarray((weighted + HALF) >> 15, numpy.uint8)


WIDE_READS: zcbuf.Description = {"flow": "to_gpu", "gpu_use": "once"}
WIDE_WRITES: zcbuf.Description = {"flow": "to_cpu", "gpu_use": "once"}


def torch_negative() -> Workload:
    """One vectorised operator, with as many bytes out as in."""
    import torch

    def run(source: Any, target: Any) -> None:
        torch.bitwise_not(source, out=target)

    return Workload("torch-negative", "torch", numpy.invert, WIDE_READS, WIDE_WRITES, {"": run})


def torch_gray() -> Workload:
    """Six plain operators, of which the first reads and the last writes single bytes."""
    import torch

    half = torch.tensor(HALF, dtype=torch.int32, device="cuda")

    def run(source: Any, target: Any) -> None:
        blue, green, red = source.to(torch.int32).unbind(2)
        total = torch.add(half, blue, alpha=BLUE).add_(green, alpha=GREEN).add_(red, alpha=RED)
        # With out=target, PyTorch's CUDA shift would cut its operands to bytes first.
        target.copy_(total.bitwise_right_shift_(15))

    return Workload(
        "torch-gray",
        "torch",
        gray_of,
        {**WIDE_READS, "gpu_width": "narrow"},
        {**WIDE_WRITES, "gpu_width": "narrow"},
        {"": run},
    )


def kernel_source() -> str:
    top = Path(__file__).resolve().parents[2]
    return (top / "support/kernel_dialect.h").read_text() + (top / "bench/kernels.cl").read_text()


def cupy_gray() -> Workload:
    """The fused kernel of `zcbuf bench`, with 16-byte accesses."""
    import cupy

    kernel = cupy.RawKernel(kernel_source(), "gray_wide")
    first = numpy.uint32(0)

    def with_groups(groups: int) -> Kernels:
        def run(source: Any, target: Any) -> None:
            kernel((groups,), (GROUP_SIZE,), (source, target, first, numpy.uint32(target.size)))

        return run

    settings = {f"{groups} groups": with_groups(groups) for groups in (24, 512)}
    return Workload("cupy-gray", "cupy", gray_of, WIDE_READS, WIDE_WRITES, settings)


WORKLOADS = {"torch-gray": torch_gray, "torch-negative": torch_negative, "cupy-gray": cupy_gray}
