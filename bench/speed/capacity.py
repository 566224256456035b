"""What the default policy and store cost in a real server with one inference thread, one request at a time."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import httpx
import numpy as np
import psutil

from bench.speed import servers
from bench.speed.common import Row, Run, duration, first_words
from tests.support.servers import ProcessServer, request
from tests.support.upstream import Call, Raw, Upstream
from tests.support.wire import payloads

HEADER = ("Measure", "Result")
_WORD_S = 0.01
_CONTEXT_WORDS = 2250  # about 3,000 tokens


class Turn(NamedTuple):
    body: Row
    answer: str
    samples: list[str]


def measure(run: Run) -> Iterator[list[str]]:
    short = [
        Turn(request(row["question"]), row["answer"], row["samples"][:5]) for row in run.draw(50, "consistency/short_*")
    ]
    rag = _rag_turns(run)
    with closing(Upstream()) as upstream:
        started = time.perf_counter()
        with servers.guard(upstream, {"inference": {"threads": 1}}) as server:
            yield ["Start-up to ready, models on disk", duration(time.perf_counter() - started)]
            yield ["Resident memory when ready", _resident(server)]
            yield from _rows("Short question", short, upstream, server)
            yield from _rows("RAG turn", rag, upstream, server)
            yield ["Resident memory after both", _resident(server)]


def _rag_turns(run: Run) -> list[Turn]:
    """Recorded answers of about 150 words. Other models' answers are the samples; other passages pad the context."""
    (rows,) = run.sets("grounding/ragtruth_qa").values()
    by_question = defaultdict(list)
    for row in rows:
        by_question[row["question"]].append(row)
    groups, turns = [group for group in by_question.values() if len(group) == 6], []
    for at, group in enumerate(groups):
        row, *others = sorted(group, key=lambda row: abs(len(row["answer"].split()) - 150))
        if abs(len(row["answer"].split()) - 150) <= 20:
            documents, room = [], _CONTEXT_WORDS
            for passage in (passage for other, *_ in groups[at:] + groups[:at] for passage in other["context"]):
                if room > 0:
                    documents.append(first_words([passage], room))
                    room -= len(passage.split())
            system = "Answer from these documents.\n" + "\n".join(f"<document>{it}</document>" for it in documents)
            messages = [{"role": "system", "content": system}, {"role": "user", "content": row["question"]}]
            turns.append(Turn(request(messages, stream=True), row["answer"], [other["answer"] for other in others]))
    return turns[: run.count(25)]


def _rows(name: str, turns: list[Turn], upstream: Upstream, server: ProcessServer) -> Iterator[list[str]]:
    before = servers.cpu_seconds(server.process.pid)
    first, added, full = zip(*(_ask(turn, upstream, server.http) for turn in turns), strict=True)
    cpu = (servers.cpu_seconds(server.process.pid) - before) / len(turns)
    count = f"{len(turns)} answers, {sum(full)} with full coverage"
    yield [f"{name} ({count}): answers a second a core", f"{1 / cpu:.3g} ({duration(cpu)} of CPU each)"]
    yield [f"{name}: added latency, p50 and p99", _quantiles(added)]
    if turns[0].body.get("stream"):
        yield [f"{name}: delay to the first token, gated, p50 and p99", _quantiles(first)]


def _ask(turn: Turn, upstream: Upstream, client: httpx.Client) -> tuple[float, float, bool]:
    """How much later the first text and the end come than they do straight from the upstream, and if all was scored."""

    def answer(call: Call) -> str | Raw:
        return servers.paced(call, turn.answer, _WORD_S) if turn.body.get("stream") else turn.answer

    def timed(url: str) -> tuple[float, float, httpx.Response, bytes]:
        started, first, body = time.perf_counter(), 0.0, b""
        with client.stream("POST", url, json=turn.body) as reply:
            for chunk in reply.raise_for_status().iter_bytes():
                body += chunk
                if not first and turn.body.get("stream") and _has_text(body):
                    first = time.perf_counter() - started
        return first, time.perf_counter() - started, reply, body

    upstream.script(answer, samples=turn.samples)
    direct = timed(f"{upstream.url}/chat/completions")
    first, end, reply, body = timed("/v1/chat/completions")
    if turn.body.get("stream"):
        verdict = next(event["guard"] for event in payloads(body) if "guard" in event)
        coverage, reasons = verdict["coverage"], " ".join(verdict["reasons"])
    else:
        coverage, reasons = reply.headers["x-guard-coverage"], reply.headers.get("x-guard-reasons", "")
    if ":failed" in reasons:
        raise SystemExit(f"A check failed ({reasons}) on: {turn.answer[:200]}")
    return first - direct[0], end - direct[1], coverage == "full"


def _has_text(stream: bytes) -> bool:
    events = payloads(stream.rpartition(b"\n\n")[0])
    return any(choice["delta"].get("content") for event in events for choice in event.get("choices", ()))


def _quantiles(seconds: tuple[float, ...]) -> str:
    return " and ".join(map(duration, np.quantile(seconds, [0.5, 0.99])))


def _resident(server: ProcessServer) -> str:
    return f"{psutil.Process(server.process.pid).memory_info().rss / 2**20:,.0f} MiB"
