from typing import Any, TypeAlias, final

# The id, API, name, driver, kind and alignment.
_DeviceInfo: TypeAlias = tuple[bytes, bytes, bytes, bytes, int, int]
# The access, offset, size and rows of a zcb_use, and an owner that must outlast the bracket.
_Span: TypeAlias = tuple[Memory, int, int, int, int, object]

version: str

@final
class Device:
    def info(self) -> _DeviceInfo: ...
    def counters(self) -> tuple[int, ...]: ...
    def trim(self, keep_bytes: int, /) -> None: ...
    def opencl_context(self) -> int: ...

@final
class Memory:
    def __buffer__(self, flags: int, /) -> memoryview: ...
    def info(self) -> tuple[str, str, bytes, int, int]: ...
    def reclaim(self, timeout_ns: int | None, /) -> None: ...
    def cuda_address(self) -> int: ...
    def opencl_mem(self, queue: int, owner: object, /) -> int: ...

@final
class Bracket:
    def end(self) -> None: ...
    def cancel(self) -> None: ...

def list_devices() -> list[_DeviceInfo]: ...
def open_device(
    name: str,
    context: int,
    device_id: int,
    policy: int,
    wait: int,
    max_idle_bytes: int,
    max_bytes: int,
    /,
) -> Device: ...

# The description: row bytes, rows, pitch, flow, GPU use, GPU width, policy, flags and method.
def create_memory(
    device: Device,
    wrapped: Any,
    description: tuple[int, int, int, int, int, int, int, int, str | None],
    /,
) -> Memory: ...
def begin_cpu(span: _Span, timeout_ns: int | None, /) -> Bracket: ...
def begin_cuda(spans: tuple[_Span, ...], stream: int, owner: object, /) -> Bracket: ...
def begin_opencl(spans: tuple[_Span, ...], queue: int, owner: object, /) -> Bracket: ...
def export_dlpack(
    memory: Memory,
    address: int,
    device_index: int,
    type_code: int,
    type_bits: int,
    shape_and_strides: tuple[int, ...],
    versioned: bool,
    read_only: bool,
    /,
) -> Any: ...
