"""Buffers for any CUDA library that takes DLPack or the CUDA array interface."""

from __future__ import annotations

from typing import Any

from zcbuf import _dlpack, _native
from zcbuf._buffer import READ, Storage, Use
from zcbuf._gpu import GpuAccess
from zcbuf._options import unsigned

__all__ = ["View", "access"]

_DLPACK_CUDA = 2
_LEGACY_STREAM = 1
_ANY_STREAM = -1


def _stream_handle(stream: Any) -> int:
    if stream is None:
        handle = 0
    elif hasattr(stream, "__cuda_stream__"):
        handle = stream.__cuda_stream__()[1]
    else:
        # PyTorch's and CuPy's streams from before that protocol, or a plain handle.
        handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    return unsigned("the stream", handle) or _LEGACY_STREAM


class View:
    """A buffer's bytes on the GPU, for `from_dlpack` or `asarray` while its block is open.

    An array made from it keeps the memory alive.
    """

    __slots__ = ("__weakref__", "_layout", "_offset", "_reads", "_storage", "_stream")

    def __init__(self, use: Use, storage: Storage, stream: int) -> None:
        self._storage = storage
        self._stream: int | None = stream
        self._reads = use._access == READ
        rows = use._rows
        self._offset, self._layout = (
            (0, storage.layout) if rows is None else storage.layout.part(rows)
        )

    def _open_stream(self) -> int:
        if self._stream is None:
            raise BufferError("the block that gave this view has ended")
        return self._stream

    @property
    def address(self) -> int:
        """The CUdeviceptr of the first element."""
        self._open_stream()
        return self._storage.memory.cuda_address() + self._offset

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        layout = self._layout
        return {
            "version": 3,
            "shape": layout.shape,
            "typestr": layout.dtype.str,
            "descr": layout.dtype.descr,
            "strides": None if layout.is_dense else layout.strides,
            # PyTorch refuses a read-only array, so a mere read access is not marked as one.
            "data": (self.address, not self._storage.array.flags.writeable),
            "stream": self._open_stream(),
        }

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CUDA, _dlpack.cuda_index(self._storage)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        own_stream = self._open_stream()
        # The block's end would not cover work on another stream, and the CPU would read too soon.
        if stream != _ANY_STREAM and (stream or _LEGACY_STREAM) != own_stream:
            raise BufferError(
                f"the consumer works on stream {stream or _LEGACY_STREAM:#x}, but the block is on "
                f"{own_stream:#x}; pass the consumer's stream to zcbuf.cuda.access"
            )
        if copy or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError("a view is exported only in place, on its own device")
        versioned = max_version is not None and max_version[0] >= 1
        if not versioned and not self._storage.array.flags.writeable:
            raise BufferError("read-only memory needs DLPack 1.0, which can mark it so")
        return _dlpack.capsule(self._storage, self._layout, self._offset, versioned, self._reads)


class access(GpuAccess[View]):
    """A block of work on one stream, with a View for each use.

    `stream` is a library's stream object or a live CUstream; by default the legacy default stream.
    """

    __slots__ = ("_handle", "_stream", "_views")

    def __init__(self, *uses: Use, stream: object = None) -> None:
        super().__init__(*uses)
        self._stream = stream
        self._handle = _stream_handle(stream)
        self._views: list[View] = []

    def _begin(self, spans: tuple[_native._Span, ...], first: Storage) -> _native.Bracket:
        _dlpack.cuda_index(first)
        return _native.begin_cuda(spans, self._handle, self._stream)

    def _array(self, use: Use, storage: Storage) -> View:
        self._views.append(View(use, storage, self._handle))
        return self._views[-1]

    def __exit__(self, *exception: object) -> None:
        while self._views:
            self._views.pop()._stream = None
        super().__exit__(*exception)
