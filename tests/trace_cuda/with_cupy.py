"""CuPy transfers of known sizes, announced as in expect.h."""

import inspect

import cupy
import cupyx
import numpy

FLOATS = 1 << 20


def expect(action, memory, floats):
    next_line = inspect.currentframe().f_back.f_lineno + 1
    print("expect", action, memory, "any", next_line, 4 * floats)


pageable = numpy.ones(FLOATS, numpy.float32)
pinned = cupyx.zeros_pinned(FLOATS, numpy.float32)
on_device = cupy.empty(FLOATS, numpy.float32)
for _ in range(5):
    expect("copy_to_device", "pageable", FLOATS)
    on_device.set(pageable)
    expect("copy_to_host", "pageable", 1000)
    assert on_device[:1000].get(out=numpy.empty(1000, numpy.float32)).sum() == 1000

twin = cupy.empty_like(on_device)
expect("copy_on_device", "device_memory", FLOATS)
twin.data.copy_from_device(on_device.data, twin.nbytes)
expect("copy_to_host", "pinned", FLOATS)
twin.get(out=pinned)
assert pinned[-1] == 1
