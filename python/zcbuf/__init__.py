"""One buffer for the CPU and the GPU, by the fastest way the device has.

This module gives NumPy arrays. The GPU's side is in zcbuf.torch, zcbuf.cupy, zcbuf.opencl and
zcbuf.cuda, which are imported separately.
"""

from zcbuf import _native
from zcbuf._buffer import Buffer, BufferInfo, Use
from zcbuf._device import Counters, Device, DeviceInfo, devices
from zcbuf._errors import (
    BadMemoryError,
    BusyError,
    ConflictError,
    DriverError,
    Error,
    ForkedError,
    InvalidError,
    NoDeviceError,
    NoMemoryError,
    NoMethodError,
    WrongDeviceError,
)
from zcbuf._options import Description, DeviceOptions, Policy

__version__ = _native.version

__all__ = [
    "BadMemoryError",
    "Buffer",
    "BufferInfo",
    "BusyError",
    "ConflictError",
    "Counters",
    "Description",
    "Device",
    "DeviceInfo",
    "DeviceOptions",
    "DriverError",
    "Error",
    "ForkedError",
    "InvalidError",
    "NoDeviceError",
    "NoMemoryError",
    "NoMethodError",
    "Policy",
    "Use",
    "WrongDeviceError",
    "devices",
]
