"""The check's own calls, some of which fail or straggle."""

import asyncio
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, field

from guard.checks.confidence.settings import Settings
from guard.core.case import Case, Reply
from guard.core.errors import Failed, Unchecked
from guard.core.protocols import Context, Draw

_SAMPLE_TOKENS = 2048
_MOST_SAMPLE_TOKENS = 16384
_REFLECTION_TOKENS = 512


@dataclass(frozen=True)
class Replies:
    got: list[Reply] = field(default_factory=list)
    missing: list[Failed | Unchecked] = field(default_factory=list)

    def __add__(self, other: "Replies") -> "Replies":
        return Replies(self.got + other.got, self.missing + other.missing)

    def shortfall(self, summary: str) -> Failed | Unchecked:
        """`Unchecked` only where every missing reply was left out on purpose."""
        cause = next((c for c in self.missing if isinstance(c, Failed)), self.missing[0] if self.missing else None)
        return cause if isinstance(cause, Unchecked) else Failed(f"{summary} {cause or ''}".strip())


def draws(settings: Settings, case: Case, indices: range, max_tokens: int = _SAMPLE_TOKENS) -> list[Draw]:
    temperature = None if settings.sample_temperature == "inherit" else settings.sample_temperature
    texts, cap = (
        settings.instructions(case, indices.stop, settings.brief_samples),
        settings.sample_max_tokens or max_tokens,
    )
    return [Draw(index, texts[index], temperature, cap, settings.sample_from) for index in indices]


async def sample(settings: Settings, case: Case, ctx: Context, indices: range) -> Replies:
    """Samples start before the answer's length is known, so those that a long one outgrew are drawn again."""
    if case.samples is not None:
        return _sorted([Reply.of(case.samples[index]) for index in indices])
    enough = max(2, len(indices) // 2 + 1)
    outcomes = await _collect(ctx.sampler.draw(draws(settings, case, indices)), enough, settings.patience_s)
    # A token is three bytes or more of English or Chinese. A sample may say it all twice: to reason, and to answer.
    needed = min(
        _MOST_SAMPLE_TOKENS, 2 * sum(len(text.encode(errors="replace")) for text in case.texts().values()) // 3
    )
    lost = [at for at, outcome in enumerate(outcomes) if isinstance(outcome, Failed)]
    if settings.sample_max_tokens is None and needed > _SAMPLE_TOKENS and 2 * len(lost) >= len(outcomes):
        longer = draws(settings, case, indices, max(needed, 2 * _SAMPLE_TOKENS))
        again = await _collect(ctx.sampler.draw([longer[at] for at in lost]), enough, settings.patience_s)
        for at, outcome in zip(lost, again, strict=True):
            outcomes[at] = outcome
    return _sorted(outcomes)


async def reflect(settings: Settings, case: Case, ctx: Context, rounds: range) -> Replies:
    if case.reflections is not None:
        return _sorted([Reply.of(text) for text in case.reflections])
    llm = ctx.llm(settings.judge)
    calls = [
        llm.ask(prompt, reflection=True, max_tokens=_REFLECTION_TOKENS, logprobs=True, attachments=case.attachments)
        for prompt in settings.reviews(case, rounds.stop)[rounds.start :]
    ]
    return _sorted(await _collect(calls, 1, settings.patience_s))


async def gathered(calls: Sequence[Awaitable[Reply]]) -> list[Reply]:
    """The usable replies, however long the calls take."""
    return _sorted(await _collect(calls, len(calls), 0)).got


def _sorted(outcomes: Sequence[Reply | Failed | Unchecked]) -> Replies:
    replies = Replies()
    for outcome in outcomes:
        if not isinstance(outcome, Reply):
            replies.missing.append(outcome)
        elif outcome.text.strip() or outcome.refusal or outcome.tool_calls:
            replies.got.append(outcome)
        else:
            replies.missing.append(Failed("A reply was empty."))
    return replies


async def _outcome(call: Awaitable[Reply]) -> Reply | Failed | Unchecked:
    try:
        return await call
    except (Failed, Unchecked) as cause:
        return cause


async def _collect(
    calls: Sequence[Awaitable[Reply]], enough: int, patience_s: float
) -> list[Reply | Failed | Unchecked]:
    """In the calls' order, so that timing does not change the result. After `enough`, the rest get `patience_s`."""
    tasks = [asyncio.ensure_future(_outcome(call)) for call in calls]
    try:
        pending = set(tasks)
        while pending and sum(task.done() and isinstance(task.result(), Reply) for task in tasks) < enough:
            _, pending = await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
        if pending:
            await asyncio.wait(pending, timeout=patience_s)
        return [task.result() if task.done() else Failed("A reply came too late.") for task in tasks]
    finally:
        for task in tasks:
            task.cancel()
