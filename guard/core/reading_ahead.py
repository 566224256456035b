"""Letting checks begin on an answer while it is still being written."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from guard.core.case import Case
from guard.text.content import well_formed
from guard.text.sentences import settled_length

_INTERVAL_S = 0.25
_LEAST_GROWTH = 1 / 8
"""A check goes over the earlier sentences again each time, so a long answer is handed to it in ever longer steps."""


async def follow(prompt: Case, written: Callable[[], str], read: Callable[[Case, str], Awaitable[None]]) -> None:
    """Give `read` the prompt, and then the finished sentences so far with those that it has had, until cancelled.

    A failure ends it quietly: the check will meet the same one when it runs, and report it then.
    """
    given = ""
    with suppress(Exception):
        await asyncio.sleep(_INTERVAL_S)
        await read(prompt, given)
        while True:
            text = written()
            settled = well_formed(text[: len(given) + settled_length(text[len(given) :])])
            if len(settled) > len(given) * (1 + _LEAST_GROWTH):
                await read(prompt.model_copy(update={"actual_output": settled}), given)
                given = settled
            else:
                await asyncio.sleep(_INTERVAL_S)
