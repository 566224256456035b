"""What the default policy and store cost in a real server with one inference thread, one request at a time."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from bench.speed import servers
from bench.speed.common import Run, duration
from bench.speed.turns import Turn, rag_turns, short_turns
from tests.support.servers import ProcessServer
from tests.support.upstream import Call, Raw, Upstream, render
from tests.support.wire import payloads

HEADER = ("Measure", "This version", "The other")
_WORD_S = 1 / 50 / 0.75
"""Fifty tokens a second, at three words to four tokens."""


class _Mark(threading.Event):
    """Among a reply's chunks, it notes when the upstream got there."""

    reached = 0.0

    def is_set(self) -> bool:
        self.reached = time.perf_counter()
        return True


class _Cost(NamedTuple):
    cpu: float
    first: float
    """From the upstream's first word to the client's."""
    last: float
    """From the upstream's last word to the verdict."""
    full: bool


def measure(run: Run) -> Iterator[list[str]]:
    """The versions take turns, so that a drift in the machine's speed falls on both."""
    checkouts: list[Path | None] = [None, run.beside] if run.beside else [None]
    with closing(Upstream()) as upstream, ExitStack() as stack:
        versions, start_ups = [], []
        for checkout in checkouts:
            started = time.perf_counter()
            versions.append(stack.enter_context(servers.guard(upstream, {"inference": {"threads": 1}}, checkout)))
            start_ups.append(duration(time.perf_counter() - started))
        yield ["Start-up to ready, models on disk", *start_ups]
        yield ["Resident memory when ready", *map(_resident, versions)]
        for name, turns in (("Short question", short_turns(run)), ("RAG turn", rag_turns(run)[: run.count(25)])):
            costs = np.array([[_ask(turn, upstream, server) for server in versions] for turn in turns])
            cpu, first, last, full = costs.transpose(2, 1, 0)
            yield [f"{name}: answers with full coverage", *(f"{one.sum():.0f} of {len(one)}" for one in full)]
            yield [f"{name}: CPU, mean", *map(duration, cpu.mean(axis=1))]
            yield [f"{name}: wait after the last token, median and worst", *map(_spread, last)]
            if turns[0].body.get("stream"):
                yield [f"{name}: delay to the first token, gated, median and worst", *map(_spread, first)]
        yield ["Resident memory after both", *map(_resident, versions)]


def _ask(turn: Turn, upstream: Upstream, server: ProcessServer) -> _Cost:
    begun, ended, streamed = _Mark(), _Mark(), turn.body.get("stream")

    def answer(call: Call) -> Raw:
        reply = servers.paced(call, turn.answer, _WORD_S) if streamed else render(call, turn.answer)
        reply.chunks = [begun, *reply.chunks[:-1], ended, reply.chunks[-1]]
        return reply

    upstream.script(answer, samples=turn.samples)
    before, first, body = servers.cpu_seconds(server.process.pid), 0.0, b""
    with server.http.stream("POST", "/v1/chat/completions", json=turn.body) as reply:
        for chunk in reply.raise_for_status().iter_bytes():
            body += chunk
            if not first and streamed and _has_text(body):
                first = time.perf_counter() - begun.reached
    last = time.perf_counter() - ended.reached
    if streamed:
        verdict = next(event["guard"] for event in payloads(body) if "guard" in event)
        coverage, reasons = verdict["coverage"], " ".join(verdict["reasons"])
    else:
        coverage, reasons = reply.headers["x-guard-coverage"], reply.headers.get("x-guard-reasons", "")
    if "confidence:failed" in reasons or "hallucination:failed" in reasons:
        raise SystemExit(f"A check failed ({reasons}) on: {turn.answer[:200]}")
    return _Cost(servers.cpu_seconds(server.process.pid) - before, first, last, coverage == "full")


def _has_text(stream: bytes) -> bool:
    events = payloads(stream.rpartition(b"\n\n")[0])
    return any(choice["delta"].get("content") for event in events for choice in event.get("choices", ()))


def _spread(seconds: np.ndarray) -> str:
    return f"{duration(np.median(seconds))} and {duration(seconds.max())}"


def _resident(server: ProcessServer) -> str:
    return f"{psutil.Process(server.process.pid).memory_info().rss / 2**20:,.0f} MiB"
