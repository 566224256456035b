"""Waiting for the check's own calls, some of which fail or straggle."""

import asyncio
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, field

from guard.core.case import Reply
from guard.core.errors import Failed, Unchecked


@dataclass
class Replies:
    got: list[Reply] = field(default_factory=list)
    missing: list[Failed | Unchecked] = field(default_factory=list)

    def __add__(self, other: "Replies") -> "Replies":
        return Replies(self.got + other.got, self.missing + other.missing)

    def shortfall(self, summary: str) -> Failed | Unchecked:
        """`Unchecked` only where every missing reply was left out on purpose."""
        cause = next((c for c in self.missing if isinstance(c, Failed)), self.missing[0] if self.missing else None)
        return cause if isinstance(cause, Unchecked) else Failed(f"{summary} {cause or ''}".strip())


async def _outcome(call: Awaitable[Reply], shared: bool) -> Reply | Failed | Unchecked:
    try:
        reply = await (asyncio.shield(call) if shared else call)
    except (Failed, Unchecked) as cause:
        return cause
    return reply if reply.text.strip() or reply.refusal or reply.tool_calls else Failed("A reply was empty.")


async def collect(
    calls: Sequence[Awaitable[Reply]], *, enough: int, patience_s: float, shared: bool = False
) -> Replies:
    """The replies in the calls' order, so that timing does not change the result.

    Once `enough` have come, the rest get `patience_s` more. `shared` calls are left running for their other readers.
    """
    tasks = [asyncio.ensure_future(_outcome(call, shared)) for call in calls]
    try:
        pending = set(tasks)
        while pending and sum(task.done() and isinstance(task.result(), Reply) for task in tasks) < enough:
            _, pending = await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
        if pending:
            await asyncio.wait(pending, timeout=patience_s)
        outcomes = [task.result() if task.done() else Failed("A reply came too late.") for task in tasks]
    finally:
        for task in tasks:
            task.cancel()
    return Replies([o for o in outcomes if isinstance(o, Reply)], [o for o in outcomes if not isinstance(o, Reply)])
