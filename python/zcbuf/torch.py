"""Buffers as PyTorch CUDA tensors."""

from __future__ import annotations

from collections.abc import Callable

import torch

from zcbuf import _dlpack, _native
from zcbuf._buffer import Storage, Use
from zcbuf._gpu import GpuAccess

__all__ = ["access"]


def _public_current_stream(index: int) -> int:
    return int(torch.cuda.current_stream(index).cuda_stream)


# The public call builds a Stream object, and takes longer than all the rest of a block.
_current_stream: Callable[[int], int] = getattr(
    torch._C, "_cuda_getCurrentRawStream", _public_current_stream
)


class access(GpuAccess[torch.Tensor]):
    """A block of work on PyTorch's current stream, with a tensor for each use.

    Put results into the tensors, with `out=` or in place. PyTorch has no read-only tensors, so
    nothing stops a write to one that was asked for with `read`.
    """

    __slots__ = ()

    def _begin(self, spans: tuple[_native._Span, ...], first: Storage) -> _native.Bracket:
        index = _dlpack.cuda_index(first)
        if "torch" not in first.gpu_arrays:
            torch.cuda.init()
        return _native.begin_cuda(spans, _current_stream(index), None)

    def _array(self, use: Use, storage: Storage) -> torch.Tensor:
        whole = storage.gpu_arrays.get("torch")
        if whole is None:
            # A tensor made in inference mode could never be written outside it.
            with torch.inference_mode(False):
                whole = torch.from_dlpack(_dlpack.capsule(storage, storage.layout))
            storage.gpu_arrays["torch"] = whole
        # A new tensor, so that no change of shape and no autograd history reaches the next block.
        return (whole if use._rows is None else whole[use._rows]).detach()
