"""Prints the package's public names, or checks that it still has those in the files given."""

import dataclasses
import importlib
import inspect
import sys
import typing
from pathlib import Path
from unittest.mock import MagicMock

MODULES = ["zcbuf", "zcbuf.cuda", "zcbuf.cupy", "zcbuf.opencl", "zcbuf.torch"]
PROTOCOLS = ("__enter__", "__exit__", "__dlpack", "__cuda_array_interface__")


def parameters(name, function):
    """A parameter with a default meets the promise of one without, too."""
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if parameter.kind == parameter.KEYWORD_ONLY else place
        stars = {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind)
        if stars:
            yield f"{name}({stars})"
            continue
        yield f"{name}({where}: {parameter.name})"
        if parameter.default is not parameter.empty:
            yield f"{name}({where}: {parameter.name}) is optional"


def words(name, annotation):
    for argument in typing.get_args(annotation):
        if isinstance(argument, str):
            yield f"{name} may be {argument}"
        else:
            yield from words(name, argument)


def members(name, cls):
    if typing.is_typeddict(cls) or dataclasses.is_dataclass(cls):
        for field, annotation in cls.__annotations__.items():
            yield f"{name}.{field}"
            yield from words(f"{name}.{field}", annotation)
        return
    if issubclass(cls, Exception):
        yield from (f"{name} derives from {base.__name__}" for base in cls.__mro__[1:-3])
    for base in cls.__mro__:
        for member, value in vars(base).items() if base.__module__.startswith("zcbuf") else ():
            if not member.startswith("_") or member.startswith(PROTOCOLS):
                yield from describe(f"{name}.{member}", value)
    # Users make these themselves, and get the other classes' objects from calls.
    if cls.__name__ in ("Device", "access"):
        yield from parameters(name, cls)


def describe(name, value):
    yield name
    if inspect.isclass(value):
        yield from members(name, value)
    elif inspect.isfunction(value) and not name.endswith("__"):
        yield from parameters(name, value)
    else:
        yield from words(name, value)


def public_names():
    # Only names matter here, so the frameworks need not be installed.
    for framework in ("cupy", "pyopencl", "pyopencl.array", "torch"):
        sys.modules[framework] = MagicMock()
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            yield from describe(f"{module.__name__}.{name}", getattr(module, name))

    zcbuf = sys.modules["zcbuf"]
    yield from ["zcbuf.__version__"] if zcbuf.__version__ else []
    with zcbuf.Device() as device, device.empty(1) as buffer:
        for each in (device, buffer):
            yield from (f"zcbuf.{type(each).__name__}.{a}" for a in vars(each) if a[0] != "_")


if __name__ == "__main__":
    today = set(public_names())
    if len(sys.argv) == 1:
        print(*sorted(today), sep="\n")
    for record in sys.argv[1:]:
        if gone := set(Path(record).read_text().splitlines()) - today:
            sys.exit("\n".join(f"gone: {name}" for name in sorted(gone)))
