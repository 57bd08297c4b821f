"""An exception for each zcb_status that Python can meet."""


class Error(Exception):
    """The base of zcbuf's exceptions. `driver_code` is the driver's own code, or 0."""

    driver_code = 0


class BusyError(Error, TimeoutError):
    """The time limit passed with GPU work still running. Nothing was begun, so try again."""


class InvalidError(Error, ValueError):
    """A bad argument or setting, or a buffer or device that is closed."""


class NoDeviceError(Error):
    """There is no driver, or no such device."""


class NoMemoryError(Error, MemoryError):
    """The system, the driver or the pool's cap refused."""


class BadMemoryError(Error):
    """The memory is unmapped, or read-only where writing is needed."""


class NoMethodError(Error):
    """No method meets the description and the policy."""


class ConflictError(Error):
    """The access clashes with an open block, or the memory with another buffer's."""


class WrongDeviceError(Error):
    """A buffer, stream or queue belongs to another device."""


class DriverError(Error):
    """A driver call or queued work failed."""


class ForkedError(Error):
    """Drivers that a parent process loaded do not work in its forked child."""


_BY_STATUS: dict[int, type[Error]] = {
    1: BusyError,
    3: InvalidError,
    4: NoDeviceError,
    5: NoMemoryError,
    6: BadMemoryError,
    7: NoMethodError,
    8: ConflictError,
    9: WrongDeviceError,
    10: DriverError,
    11: ForkedError,
}


def decode(text: bytes) -> str:
    """The library's text may quote a driver, or be cut inside a character."""
    return text.decode(errors="replace")


def from_status(status: int, message: bytes, driver_code: int) -> Error:
    error = _BY_STATUS.get(status, Error)(decode(message))
    error.driver_code = driver_code
    return error
