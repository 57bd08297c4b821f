"""Buffers as CuPy arrays."""

from __future__ import annotations

import cupy

from zcbuf import _dlpack, _native
from zcbuf._buffer import Storage, Use
from zcbuf._gpu import GpuAccess

__all__ = ["access"]


class access(GpuAccess[cupy.ndarray]):
    """A block of work on CuPy's current stream, with an array for each use.

    Put results into the arrays, with `out=` or in place. CuPy has no read-only arrays, so nothing
    stops a write to one that was asked for with `read`.
    """

    __slots__ = ()

    def _begin(self, spans: tuple[_native._Span, ...], first: Storage) -> _native.Bracket:
        stream = cupy.cuda.get_current_stream(_dlpack.cuda_index(first))
        return _native.begin_cuda(spans, stream.ptr, stream)

    def _array(self, use: Use, storage: Storage) -> cupy.ndarray:
        whole = storage.gpu_arrays.get("cupy")
        if whole is None:
            whole = cupy.from_dlpack(_dlpack.capsule(storage, storage.layout))
            storage.gpu_arrays["cupy"] = whole
        # A new array, so that no change of shape reaches the next block.
        return whole.view() if use._rows is None else whole[use._rows]
