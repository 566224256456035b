from contextlib import ExitStack, closing

import pytest

from tests.exchange.support import ADMIN_TOKEN
from tests.support.servers import ThreadServer
from tests.support.upstream import Upstream


@pytest.fixture(scope="module")
def upstream():
    with closing(Upstream()) as server:
        yield server


@pytest.fixture(scope="module")
def environment():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GUARD_ADMIN_TOKEN", ADMIN_TOKEN)
        yield patch


@pytest.fixture(scope="module")
def start(upstream, models, environment, tmp_path_factory):
    """Starts a guard for a module's tests to share. Each policy may be asked for by name."""
    with ExitStack() as stack:

        def started(policies, around=None, **config):
            policies = {"default": {}} | policies
            config["policies"] = {name: {"checks": {}, "selectable": True} | keys for name, keys in policies.items()}
            config["upstream"] = {"base_url": upstream.url, "messages": True}
            config["store"] = {"url": f"sqlite:///{tmp_path_factory.mktemp('store')}/guard.db", "keep_passed": 1}
            return stack.enter_context(closing(ThreadServer(config, models, around)))

        yield started
