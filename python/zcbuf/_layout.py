"""An array's place in a buffer: dense rows along the first axis, maybe with gaps between them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy
from numpy.typing import DTypeLike, NDArray

from zcbuf._errors import InvalidError
from zcbuf._options import unsigned


class Layout(NamedTuple):
    shape: tuple[int, ...]
    dtype: numpy.dtype[Any]
    strides: tuple[int, ...]

    @property
    def row_bytes(self) -> int:
        return math.prod(self.shape[1:]) * self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    @property
    def is_dense(self) -> bool:
        return not self.shape or self.strides[0] == self.row_bytes

    def plane(self) -> tuple[int, int, int]:
        """The row bytes, rows and pitch of a zcb_plane."""
        if self.is_dense:
            return self.nbytes, 1, 0
        return self.row_bytes, self.shape[0], self.strides[0]

    def part(self, rows: slice) -> tuple[int, Layout]:
        """The offset and the layout of a run of rows."""
        if not isinstance(rows, slice):
            raise TypeError(f"rows must be a slice, not {type(rows).__name__}")
        start, stop, step = rows.indices(self.shape[0] if self.shape else 0)
        if step != 1 or start >= stop:
            raise InvalidError(f"{rows} must pick one or more adjacent rows of shape {self.shape}")
        return start * self.strides[0], self._replace(shape=(stop - start, *self.shape[1:]))


def _dense(shape: tuple[int, ...], dtype: numpy.dtype[Any]) -> Layout:
    if dtype.hasobject:
        raise InvalidError(f"the dtype {dtype} holds Python objects, which a GPU cannot use")
    strides = tuple(math.prod(shape[axis + 1 :]) * dtype.itemsize for axis in range(len(shape)))
    layout = Layout(shape, dtype, strides)
    if not unsigned("the size in bytes", layout.nbytes):
        raise InvalidError(f"the shape {shape} of {dtype} has no bytes")
    return layout


def _with_pitch(layout: Layout, pitch: int) -> Layout:
    if not layout.shape or layout.shape[0] == 1:
        return layout
    return layout._replace(strides=(unsigned("the pitch", pitch), *layout.strides[1:]))


def for_allocation(shape: int | Sequence[int], dtype: DTypeLike, pitch_alignment: int) -> Layout:
    lengths = shape if isinstance(shape, Sequence) else (shape,)
    element = numpy.dtype(dtype)
    # As in NumPy, the axes of a dtype such as "3u1" become the array's last.
    axes = (*(unsigned("a length", length) for length in lengths), *element.shape)
    layout = _dense(axes, element.base)
    step = math.lcm(unsigned("pitch_alignment", pitch_alignment) or 1, layout.dtype.itemsize)
    return _with_pitch(layout, -(-layout.row_bytes // step) * step)


def of_array(array: NDArray[Any]) -> Layout:
    layout = _dense(array.shape, array.dtype)
    if array.flags.c_contiguous:
        return layout
    if not array[:1].flags.c_contiguous or array.strides[0] < layout.row_bytes:
        raise InvalidError(
            f"cannot wrap shape {array.shape} with strides {array.strides}: the array must be in C "
            "order, with gaps only along its first axis"
        )
    return _with_pitch(layout, array.strides[0])
