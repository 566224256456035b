"""The time from a short question to its scored answer, when each upstream call takes 500 ms."""

import asyncio
import itertools
import re
import time
from collections.abc import Iterator
from contextlib import closing
from statistics import median

from bench.speed import peers, servers
from bench.speed.common import Run, comparison
from tests.support.upstream import Call, Upstream

_UPSTREAM_S = 0.5
_WORDINGS = (
    "The bridge over the {} opened in 1932.",
    "It was in 1932 that the {} bridge opened.",
    "Traffic first crossed the bridge over the {} in 1932.",
    "The {} crossing was completed and opened in 1932.",
    "1932 is the year in which the {} bridge was inaugurated.",
    "They opened the bridge across the {} to the public in 1932.",
)
_RIVERS = ("Avon", "Clyde", "Derwent", "Exe", "Forth", "Humber", "Mersey", "Ouse", "Severn", "Tay", "Trent", "Wye")


def measure(run: Run) -> Iterator[list[str]]:
    """The first question warms up. Each is about another river, so that no cache can help."""
    questions = [f"When did the bridge over the {river} open?" for river in _RIVERS[: 1 + run.count(7)]]
    wordings = itertools.cycle(_WORDINGS)

    def answer(call: Call) -> str:
        if "Correct" in call.prompt and call.purpose == "primary":  # UQLM's judge
            return "Correct"
        return next(wordings).format(re.search(r"over the (\w+)", call.prompt)[1])

    with closing(Upstream()) as upstream:
        upstream.script(answer, before=lambda _: asyncio.sleep(_UPSTREAM_S))
        ours = []
        with servers.guard(upstream, {}) as server:
            for question in questions:
                started = time.perf_counter()
                headers = server.chat(question).headers
                ours.append(time.perf_counter() - started)
                if (headers["x-guard-action"], headers["x-guard-coverage"]) != ("pass", "full"):
                    raise SystemExit(f"An answer that its samples agree with did not pass: {headers}")
        theirs = peers.uqlm("waiting", upstream=upstream.url, questions=questions)
    name = "Time to a scored short answer, 500 ms upstream"
    yield comparison(name, median(ours[1:]), "UQLM", median(theirs[1:]))
