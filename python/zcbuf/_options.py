"""Keyword options, and their translation into the C library's numbers."""

import operator
from collections.abc import Mapping
from typing import Literal, TypeAlias, TypedDict

from zcbuf._errors import InvalidError

Policy: TypeAlias = Literal["fastest", "must-share", "must-copy"]


class DeviceOptions(TypedDict, total=False):
    """The fields of zcb_options."""

    policy: Policy | None
    wait: Literal["fast", "sleep"]
    max_idle_bytes: int
    max_bytes: int


class Description(TypedDict, total=False):
    """How a buffer is used. The first three only steer the choice between sharing and copying."""

    flow: Literal["both_ways", "to_gpu", "to_cpu"]
    gpu_use: Literal["unknown", "once", "sparse", "many"]
    gpu_width: Literal["wide", "narrow"]
    policy: Policy | None
    method: str | None
    at_rest: bool


CONCURRENT_READS = 1 << 1
_CPU_AT_REST = 1 << 2
UPLOAD_EARLY = 1 << 8

# Each word's place is its value in C, and the first is the default.
_WORDS: dict[str, tuple[str | None, ...]] = {
    "policy": (None, "fastest", "must-share", "must-copy"),
    "wait": ("fast", "sleep"),
    "flow": ("both_ways", "to_gpu", "to_cpu"),
    "gpu_use": ("unknown", "once", "sparse", "many"),
    "gpu_width": ("wide", "narrow"),
}


def _number(options: Mapping[str, object], name: str) -> int:
    words = _WORDS[name]
    word = options.get(name, words[0])
    if word not in words:
        raise InvalidError(f"{name} is {word!r}, but must be one of {words}")
    return words.index(word)


def _check_names(options: Mapping[str, object], known: frozenset[str]) -> None:
    for name in options:
        if name not in known:
            raise TypeError(f"there is no option {name!r}; there are {', '.join(sorted(known))}")


def unsigned(name: str, value: int) -> int:
    number = operator.index(value)
    if not 0 <= number < 1 << 63:
        raise InvalidError(f"{name} is {number}, but must be from 0 to 2**63 - 1")
    return number


def nanoseconds(timeout: float | None) -> int | None:
    if timeout is None:
        return None
    if not timeout >= 0:
        raise InvalidError(f"the timeout is {timeout}, but must be None or seconds from 0 up")
    return int(timeout * 1e9) if timeout < 1e9 else None


def device_fields(options: DeviceOptions) -> tuple[int, int, int, int]:
    _check_names(options, DeviceOptions.__optional_keys__)
    return (
        _number(options, "policy"),
        _number(options, "wait"),
        unsigned("max_idle_bytes", options.get("max_idle_bytes", 0)),
        unsigned("max_bytes", options.get("max_bytes", 0)),
    )


def buffer_fields(
    description: Description, flags: int
) -> tuple[int, int, int, int, int, str | None]:
    _check_names(description, Description.__optional_keys__)
    return (
        _number(description, "flow"),
        _number(description, "gpu_use"),
        _number(description, "gpu_width"),
        _number(description, "policy"),
        flags | (_CPU_AT_REST if description.get("at_rest") else 0),
        description.get("method"),
    )
