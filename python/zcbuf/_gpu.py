"""What the GPU modules' blocks have in common."""

from __future__ import annotations

from typing import Generic, TypeVar

from zcbuf import _native
from zcbuf._buffer import Storage, Use
from zcbuf._errors import InvalidError

Array = TypeVar("Array")


class GpuAccess(Generic[Array]):
    """Opens all of the uses or none, and gives an array for each. It never waits for the GPU."""

    __slots__ = ("_bracket", "_uses")

    def __init__(self, *uses: Use) -> None:
        self._uses = uses
        self._bracket: _native.Bracket | None = None

    def _begin(self, spans: tuple[_native._Span, ...], first: Storage) -> _native.Bracket:
        raise NotImplementedError

    def _array(self, use: Use, storage: Storage) -> Array:
        raise NotImplementedError

    def __enter__(self) -> tuple[Array, ...]:
        if self._bracket is not None:
            raise InvalidError("this block is already open")
        storages = []
        spans = []
        for use in self._uses:
            if not isinstance(use, Use):
                raise TypeError(f"expected an access such as buffer.read(), not {use!r}")
            storage = use._buffer._open_storage()
            storages.append(storage)
            spans.append(use._span(storage))
        if not spans:
            raise InvalidError("a block needs at least one access, such as buffer.read()")
        # First, so that any upload is under way while the arrays are made.
        bracket = self._bracket = self._begin(tuple(spans), storages[0])
        try:
            return tuple(map(self._array, self._uses, storages))
        except BaseException:
            self._bracket = None
            bracket.cancel()
            raise

    def __exit__(self, *exception: object) -> None:
        bracket, self._bracket = self._bracket, None
        if bracket is not None:
            bracket.end()
