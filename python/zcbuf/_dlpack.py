"""A buffer's CUDA memory as a DLPack capsule."""

from typing import Any

from zcbuf import _native
from zcbuf._buffer import Storage
from zcbuf._errors import WrongDeviceError
from zcbuf._layout import Layout

_TYPE_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
_LONG_DOUBLES = "gG"


def cuda_index(storage: Storage) -> int:
    if storage.cuda_index is None:
        raise WrongDeviceError('the buffer is not on a CUDA device; use zcbuf.Device("cuda")')
    return storage.cuda_index


def capsule(
    storage: Storage, layout: Layout, offset: int = 0, versioned: bool = False, read: bool = False
) -> Any:
    dtype = layout.dtype
    if dtype.kind not in _TYPE_CODES or dtype.char in _LONG_DOUBLES or not dtype.isnative:
        raise BufferError(f"DLPack has no type for {dtype}")
    if any(stride % dtype.itemsize for stride in layout.strides):
        raise BufferError(f"DLPack needs strides in whole elements, not {layout.strides} bytes")
    return _native.export_dlpack(
        storage.memory,
        storage.memory.cuda_address() + offset,
        cuda_index(storage),
        _TYPE_CODES[dtype.kind],
        8 * dtype.itemsize,
        (*layout.shape, *(stride // dtype.itemsize for stride in layout.strides)),
        versioned,
        read,
    )
