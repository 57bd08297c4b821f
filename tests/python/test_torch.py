import numpy
import pytest
import torch
from gpus import contents, filled, noise
from numpy.testing import assert_array_equal

import zcbuf.cuda
import zcbuf.torch

SHAPE = (300, 512)
SLOW_CYCLES = 20_000_000


def test_the_cpu_waits_for_the_current_stream(device):
    buffer = filled(device, noise(SHAPE))
    for number, stream in enumerate([torch.cuda.Stream(), torch.cuda.default_stream()] * 2, 1):
        with torch.cuda.stream(stream), zcbuf.torch.access(buffer.write()) as (tensor,):
            torch.cuda._sleep(SLOW_CYCLES)
            tensor += 1
        assert_array_equal(contents(buffer), noise(SHAPE) + number)


@pytest.mark.parametrize("side_stream", [False, True])
@pytest.mark.parametrize(
    "take",
    [
        torch.from_dlpack,
        lambda view: torch.from_dlpack(view.__dlpack__(stream=-1)),
        lambda view: torch.as_tensor(view, device="cuda:0"),
    ],
    ids=["versioned", "legacy", "array_interface"],
)
def test_torch_takes_a_view_in_place(device, take, side_stream):
    source = filled(device, noise(SHAPE).astype("f4"), pitch_alignment=4096)
    target = device.empty(SHAPE, "f4")
    stream = torch.cuda.Stream() if side_stream else torch.cuda.default_stream()
    with torch.cuda.stream(stream):
        with zcbuf.cuda.access(source.read(), target.overwrite(), stream=stream) as views:
            tensors = [take(view) for view in views]
            assert [each.data_ptr() for each in tensors] == [view.address for view in views]
            torch.add(tensors[0], 1, out=tensors[1])
    assert_array_equal(contents(target), noise(SHAPE) + 1.0)


def test_nothing_of_one_block_reaches_the_next(device):
    buffer = filled(device, numpy.ones((4, 4), "f4"))
    with torch.inference_mode(), zcbuf.torch.access(buffer.write()) as (tensor,):
        tensor += 1
    with zcbuf.torch.access(buffer.write()) as (tensor,):
        tensor += torch.ones((), device=tensor.device, requires_grad=True)
    with zcbuf.torch.access(buffer.read()) as (tensor,):
        tensor.unsqueeze_(0)
    with zcbuf.torch.access(buffer.read()) as (tensor,):
        assert tensor.is_cuda and tensor.shape == (4, 4) and not tensor.requires_grad
    assert (contents(buffer) == 3).all()


def test_a_tensor_outlives_its_buffer_and_device(gpu, policy):
    with gpu.open(policy=policy) as device:
        with filled(device, noise(SHAPE)) as buffer, gpu.access(buffer.read()) as (tensor,):
            kept = tensor[1:]
        del tensor
        device.trim()
        filled(device, noise(SHAPE, 1)).close()
    assert_array_equal((kept + 1).cpu().numpy(), noise(SHAPE)[1:] + 1)


def test_a_type_that_torch_lacks_leaves_no_block_open(device):
    buffer = filled(device, numpy.ones(4, ">f4"))
    with pytest.raises(BufferError), zcbuf.torch.access(buffer.overwrite()):
        pass
    assert (contents(buffer) == 1).all()
