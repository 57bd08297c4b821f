from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy
from numpy.typing import DTypeLike, NDArray

from zcbuf import _layout, _native, _options
from zcbuf._buffer import Buffer
from zcbuf._errors import ConflictError, InvalidError, decode
from zcbuf._options import Description, DeviceOptions

if TYPE_CHECKING:
    from typing_extensions import Buffer as SupportsBuffer
    from typing_extensions import Unpack

_KINDS = {1: "discrete", 2: "integrated", 3: "cpu"}


@dataclass(frozen=True)
class DeviceInfo:
    """`kind` is "discrete", "integrated" or "cpu". Later releases may add kinds and fields."""

    id: str
    api: str
    name: str
    driver: str
    kind: str
    alignment: int


@dataclass(frozen=True)
class Counters:
    """The fields of zcb_counters, in zcbuf.h. Shared buffers add nothing to the first two."""

    bytes_to_gpu: int
    bytes_to_cpu: int
    waits: int
    wait_ns: int
    pool_hits: int
    pool_misses: int
    imports: int
    live_buffers: int
    retiring_buffers: int
    requested_bytes: int
    reserved_bytes: int
    idle_bytes: int


def _info(fields: _native._DeviceInfo) -> DeviceInfo:
    id, api, name, driver = map(decode, fields[:4])
    return DeviceInfo(id, api, name, driver, _KINDS[fields[4]], fields[5])


def devices() -> list[DeviceInfo]:
    """Describes the machine's devices without opening them."""
    return [_info(fields) for fields in _native.list_devices()]


class Device:
    """A GPU context and its pool of memory. Any thread may use it.

    `name` is an id such as "cuda:1", an API's best device ("cuda", "opencl"), or "auto". On CUDA it
    takes the primary context, which is PyTorch's and CuPy's too.
    """

    def __init__(self, name: str = "auto", **options: Unpack[DeviceOptions]) -> None:
        self._start(name, 0, 0, options)

    @classmethod
    def _adopt_opencl(cls, context: int, device_id: int, options: DeviceOptions) -> Device:
        device = cls.__new__(cls)
        device._start("opencl", context, device_id, options)
        return device

    def _start(self, name: str, context: int, device_id: int, options: DeviceOptions) -> None:
        handle = _native.open_device(name, context, device_id, *_options.device_fields(options))
        self._handle: _native.Device | None = handle
        self.info = _info(handle.info())

    def _open_handle(self) -> _native.Device:
        handle = self._handle
        if handle is None:
            raise InvalidError(f"the device {self.info.id} is closed")
        return handle

    def empty(
        self,
        shape: int | Sequence[int],
        dtype: DTypeLike = numpy.float64,
        *,
        pitch_alignment: int = 1,
        **description: Unpack[Description],
    ) -> Buffer:
        """Takes a buffer from the pool. Its elements are undefined until written.

        The first axis's stride is a multiple of `pitch_alignment` bytes.
        """
        layout = _layout.for_allocation(shape, dtype, pitch_alignment)
        # This rules out a Jetson's managed memory, where a stray CPU access kills the process.
        flags = _options.CONCURRENT_READS if self.info.api == "cuda" else 0
        if description.get("flow") == "to_gpu":
            # An upload then hides the time that Python takes to get to the first kernel.
            flags |= _options.UPLOAD_EARLY
        fields = (*layout.plane(), *_options.buffer_fields(description, flags))
        memory = _native.create_memory(self._open_handle(), None, fields)
        array = numpy.ndarray(layout.shape, layout.dtype, memory, 0, layout.strides)
        return Buffer(self, memory, layout, array, wrapped=False)

    def wrap(
        self, array: NDArray[Any] | SupportsBuffer, **description: Unpack[Description]
    ) -> Buffer:
        """Makes a buffer of an array's own memory, and keeps the array alive.

        Until the buffer is closed, use the array only in its blocks, or pass `at_rest=True`.
        Wrapping registers the memory with the driver, so wrap once and keep the buffer.
        """
        view = numpy.asarray(array if isinstance(array, numpy.ndarray) else memoryview(array))
        layout = _layout.of_array(view)
        fields = (*layout.plane(), *_options.buffer_fields(description, 0))
        try:
            memory = _native.create_memory(self._open_handle(), view, fields)
        except ConflictError as error:
            raise ConflictError(
                f"{error} (a closed buffer lasts as long as any GPU array of it)"
            ) from None
        return Buffer(self, memory, layout, view.view(), wrapped=True)

    @property
    def counters(self) -> Counters:
        return Counters(*self._open_handle().counters())

    def trim(self, keep_bytes: int = 0) -> None:
        """Gives the pool's idle memory back. On CUDA that can wait for the whole GPU."""
        self._open_handle().trim(_options.unsigned("keep_bytes", keep_bytes))

    def close(self) -> None:
        """Its buffers and their arrays stay valid, and the context goes with the last of them."""
        self._handle = None

    def __enter__(self) -> Device:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<zcbuf.Device {self.info.id}: {self.info.name}>"
