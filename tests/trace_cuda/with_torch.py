"""PyTorch transfers of known sizes, announced as in expect.h."""

import inspect

import torch

FLOATS = 1 << 20


def expect(action, memory, floats):
    next_line = inspect.currentframe().f_back.f_lineno + 1
    print("expect", action, memory, "any", next_line, 4 * floats)


pageable = torch.ones(FLOATS)
pinned = torch.ones(FLOATS // 2, pin_memory=True)
for _ in range(5):
    expect("copy_to_device", "pageable", FLOATS)
    on_device = pageable.cuda()
    expect("copy_to_host", "pageable", 1000)
    assert (on_device[:1000] + 1).cpu().sum() == 2000

expect("copy_to_device", "pinned", FLOATS // 2)
half = pinned.to("cuda", non_blocking=True)
expect("copy_on_device", "device_memory", FLOATS)
twin = on_device.clone()

graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    half.add_(1)
    pinned.copy_(half, non_blocking=True)
for _ in range(3):
    expect("copy_to_host", "pinned", FLOATS // 2)
    graph.replay()
torch.cuda.synchronize()
assert pinned[0] == 4
