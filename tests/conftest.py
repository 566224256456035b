import asyncio
import os
from contextlib import ExitStack, closing

import pytest

from guard.inference import InferenceSettings, open_models
from tests.support.servers import ProcessServer, ThreadServer
from tests.support.upstream import Upstream


def pytest_configure():
    """Test processes and their servers inherit this. Idle BLAS threads spin, on cores that the others need."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def models():
    """The real local models, each loaded once, on first use."""
    opened = open_models(InferenceSettings())
    yield opened
    asyncio.run(opened.aclose())


@pytest.fixture
def upstream():
    with closing(Upstream()) as server:
        yield server


@pytest.fixture
def form():
    return "proxy"


@pytest.fixture
def serve(upstream, models, form):
    """Starts a guard in a thread, in front of `upstream`. Keywords are the default policy's keys."""
    with ExitStack() as stack:

        def start(config=None, **policy):
            config = {"store": {"enabled": False}, **(config or {})}
            config["upstream"] = {"base_url": upstream.url, **config.get("upstream", {})}
            config["policies"] = {"default": policy, **config.get("policies", {})}
            around = upstream.app() if form == "middleware" else None
            return stack.enter_context(closing(ThreadServer(config, models, around)))

        yield start


@pytest.fixture
def serve_process(upstream, tmp_path_factory):
    """Starts `guard serve` in front of `upstream`."""
    with ExitStack() as stack:

        def start(config=None, *flags, **options):
            folder = tmp_path_factory.mktemp("guard")
            server = ProcessServer(folder, config, "--upstream", upstream.url, *flags, **options)
            return stack.enter_context(closing(server))

        yield start
