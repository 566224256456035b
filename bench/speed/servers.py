"""A real `guard serve` in front of the tests' scripted upstream."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import psutil

from tests.support.servers import ProcessServer
from tests.support.upstream import Call, Raw, Upstream, render


@contextmanager
def guard(upstream: Upstream, config: dict[str, Any], checkout: Path | None = None) -> Iterator[ProcessServer]:
    """`checkout` holds the version to run, if not this one."""
    env = {"PYTHONPATH": str((checkout or Path(__file__).parents[2]).resolve())}
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(ProcessServer(Path(folder), config, "--upstream", upstream.url, env=env)) as server,
    ):
        yield server


def cpu_seconds(pid: int) -> float:
    """User and system time of a process and those under it."""
    parent = psutil.Process(pid)
    return sum(sum(process.cpu_times()[:2]) for process in (parent, *parent.children(recursive=True)))


def paced(call: Call, text: str, pause: float) -> Raw:
    """A stream of one word a chunk, with a pause before each, so that a proxy cannot read several at once."""
    reply = render(call, text)
    reply.chunks = [part for chunk in reply.chunks for part in (pause, chunk)]
    return reply
