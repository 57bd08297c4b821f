"""Buffers as PyOpenCL arrays."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import pyopencl
import pyopencl.array

from zcbuf import _native
from zcbuf._buffer import Storage, Use
from zcbuf._device import Device
from zcbuf._errors import WrongDeviceError
from zcbuf._gpu import GpuAccess
from zcbuf._options import DeviceOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["access", "adopt", "context"]


def _handle(queue: pyopencl.CommandQueue) -> int:
    # Every PyOpenCL object has an int_ptr, and a driver may crash on the wrong kind.
    if not isinstance(queue, pyopencl.CommandQueue):
        raise TypeError(f"expected a pyopencl.CommandQueue, not {type(queue).__name__}")
    return queue.int_ptr


def adopt(queue: pyopencl.CommandQueue, **options: Unpack[DeviceOptions]) -> Device:
    """A Device on the queue's context, which it retains. Any queue of that device may use it."""
    _handle(queue)
    return Device._adopt_opencl(queue.context.int_ptr, queue.device.int_ptr, options)


def context(device: Device) -> pyopencl.Context:
    """The context of a Device that zcbuf opened."""
    handle = device._open_handle()
    if device.info.api != "opencl":
        raise WrongDeviceError(f"{device.info.id} is not an OpenCL device")
    return pyopencl.Context.from_int_ptr(handle.opencl_context())


class access(GpuAccess[pyopencl.array.Array]):
    """A block of work on one queue, with an array for each use.

    Kernels take an array's `data`, or for a slice of rows its `base_data` and `offset`.
    """

    __slots__ = ("_queue",)

    def __init__(self, *uses: Use, queue: pyopencl.CommandQueue) -> None:
        super().__init__(*uses)
        self._queue = queue

    def _begin(self, spans: tuple[_native._Span, ...], first: Storage) -> _native.Bracket:
        return _native.begin_opencl(spans, _handle(self._queue), self._queue)

    def _array(self, use: Use, storage: Storage) -> pyopencl.array.Array:
        queue = self._queue
        data = pyopencl.Buffer.from_int_ptr(storage.memory.opencl_mem(queue.int_ptr, queue))
        # Retaining the cl_mem does not keep the pages behind it.
        vars(data)["zcbuf_memory"] = storage.memory
        rows = use._rows
        offset, layout = (0, storage.layout) if rows is None else storage.layout.part(rows)
        # The checking constructor takes ten times as long as all the rest of a block.
        return pyopencl.array.Array(
            None,
            layout.shape,
            layout.dtype,
            data=data,
            offset=offset,
            strides=layout.strides,
            _fast=True,
            _size=math.prod(layout.shape),
            _context=queue.context,
            _queue=queue,
        )
