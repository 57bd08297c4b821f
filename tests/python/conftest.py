import gc

import pytest
from gpus import GPUS


def pytest_addoption(parser):
    parser.addoption("--gpu", choices=GPUS, required=True, help="the module that does GPU work")


@pytest.fixture(scope="session")
def gpu(request):
    gpu = GPUS[request.config.getoption("--gpu")]()
    yield gpu
    gc.collect()
    if hasattr(gpu, "close"):
        gpu.close()


@pytest.fixture(params=["must-share", "must-copy"])
def policy(request):
    return request.param


@pytest.fixture
def device(gpu, policy):
    with gpu.open(policy=policy) as device:
        yield device


@pytest.fixture
def wrapping_device(gpu, policy):
    """Shares what it can: not every device can share the caller's memory, nor at any address."""
    with gpu.open(policy="fastest" if policy == "must-share" else policy) as device:
        yield device
