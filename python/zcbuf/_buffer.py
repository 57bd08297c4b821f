from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy
from numpy.typing import NDArray

from zcbuf import _native
from zcbuf._errors import DriverError, ForkedError, InvalidError, decode
from zcbuf._layout import Layout
from zcbuf._options import nanoseconds

if TYPE_CHECKING:
    from zcbuf._device import Device

READ, WRITE, OVERWRITE = 1, 2, 3


@dataclass(frozen=True)
class BufferInfo:
    """`verdict` is "shared", "copied", "migrated" or "unknown"; `reason` explains the method."""

    method: str
    verdict: str
    reason: str
    bytes_to_gpu: int
    bytes_to_cpu: int


class Storage:
    """What an open buffer holds. Arrays refer to the memory alone, so there is no cycle."""

    __slots__ = ("array", "cuda_index", "gpu_arrays", "hand_back", "layout", "memory")

    def __init__(
        self, device: Device, memory: _native.Memory, layout: Layout, array: NDArray[Any]
    ) -> None:
        api, _, index = device.info.id.partition(":")
        self.cuda_index = int(index) if api == "cuda" else None
        self.memory = memory
        self.layout = layout
        self.array = array
        # By framework. Importing an array takes longer than all the rest of a block.
        self.gpu_arrays: dict[str, Any] = {}
        self.hand_back: Callable[[], _native.Bracket] | None = None


class Buffer:
    """An array that the CPU and the GPU take turns at, from Device.empty or Device.wrap.

    `read`, `write` and `overwrite` each name an access, to all of it or to a slice of its first
    axis. Any thread may use a buffer.
    """

    def __init__(
        self,
        device: Device,
        memory: _native.Memory,
        layout: Layout,
        array: NDArray[Any],
        wrapped: bool,
    ) -> None:
        self._storage: Storage | None = Storage(device, memory, layout, array)
        if wrapped:
            # Bound now: at exit, this module's names may be gone before the buffer is.
            span = (memory, WRITE if array.flags.writeable else READ, 0, 0, 0, None)
            self._storage.hand_back = partial(_native.begin_cpu, span, None)
        self.device = device
        self.shape: tuple[int, ...] = layout.shape
        self.dtype: numpy.dtype[Any] = layout.dtype
        self.strides: tuple[int, ...] = layout.strides
        self.nbytes: int = layout.nbytes

    def _open_storage(self) -> Storage:
        storage = self._storage
        if storage is None:
            raise InvalidError("the buffer is closed")
        return storage

    def read(self, rows: slice | None = None, *, timeout: float | None = None) -> Use:
        return Use(self, READ, rows, timeout)

    def write(self, rows: slice | None = None, *, timeout: float | None = None) -> Use:
        """May read too. Elements left unwritten keep their values."""
        return Use(self, WRITE, rows, timeout)

    def overwrite(self, rows: slice | None = None, *, timeout: float | None = None) -> Use:
        """The old values are not fetched, and elements left unwritten become undefined."""
        return Use(self, OVERWRITE, rows, timeout)

    def reclaim(self, timeout: float | None = None) -> NDArray[Any]:
        """Waits for the GPU, and hands an `at_rest` buffer back until its next GPU block."""
        storage = self._open_storage()
        storage.memory.reclaim(nanoseconds(timeout))
        return storage.array.view()

    @property
    def info(self) -> BufferInfo:
        method, verdict, reason, to_gpu, to_cpu = self._open_storage().memory.info()
        return BufferInfo(method, verdict, decode(reason), to_gpu, to_cpu)

    def close(self) -> None:
        """Lets go. The memory returns to the pool once no array and no queued work uses it.

        For a wrapped array, this waits for the GPU and leaves the latest values in the array. It
        then fails while a block is open.
        """
        storage = self._storage
        if storage is not None and storage.hand_back is not None:
            try:
                storage.hand_back().end()
            except (DriverError, ForkedError):
                self._storage = None
                raise
        self._storage = None

    def __del__(self) -> None:
        # Otherwise a GPU array that lives on would put off the copy back to the wrapped one.
        try:
            self.close()
        except ForkedError:
            pass

    def __enter__(self) -> Buffer:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> str:
        raise TypeError("a zcbuf.Buffer cannot be pickled or copied; copy its array in a block")

    def __repr__(self) -> str:
        state = "closed" if self._storage is None else self.info.method
        return f"<zcbuf.Buffer {self.shape} {self.dtype}, {state}>"


class Use:
    """One access to a buffer. Pass it to a GPU module's `access`, or enter it for a NumPy array.

    Entering waits for the GPU's work on the buffer, without the GIL, and raises BusyError after
    `timeout` seconds. The array turns read-only when the block ends.
    """

    __slots__ = ("_access", "_array", "_bracket", "_buffer", "_rows", "_timeout")

    def __init__(
        self, buffer: Buffer, access: int, rows: slice | None, timeout: float | None
    ) -> None:
        self._buffer = buffer
        self._access = access
        self._rows = rows
        self._timeout = None if timeout is None else nanoseconds(timeout)
        self._bracket: _native.Bracket | None = None

    def _span(self, storage: Storage) -> _native._Span:
        if self._rows is None:
            return storage.memory, self._access, 0, 0, 0, self._buffer
        offset, part = storage.layout.part(self._rows)
        size, rows, _ = part.plane()
        return storage.memory, self._access, offset, size, rows, self._buffer

    def __enter__(self) -> NDArray[Any]:
        if self._bracket is not None:
            raise InvalidError("this access is already open; ask the buffer for another")
        storage = self._buffer._open_storage()
        span = self._span(storage)
        # Made before the wait, while the GPU is still at work.
        array = storage.array.view() if self._rows is None else storage.array[self._rows]
        if self._access == READ:
            array.setflags(write=False)
        self._bracket = _native.begin_cpu(span, self._timeout)
        self._array = array
        return array

    def __exit__(self, *exception: object) -> None:
        bracket, self._bracket = self._bracket, None
        if bracket is not None:
            try:
                bracket.end()
            finally:
                self._array.setflags(write=False)
                del self._array
