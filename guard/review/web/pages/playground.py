"""The playground: ask the upstream or paste an answer, and see what a policy makes of it."""

import json
import re
import time
from collections.abc import AsyncIterator
from contextlib import aclosing
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel, Field, ValidationError
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from guard.core.case import Case
from guard.core.errors import GuardError, explain
from guard.review.display import AnswerView
from guard.review.running import Result, RunningGuard, Trial
from guard.review.web.common import PRIVATE
from guard.review.web.site import Site, Visit

_MOST_BYTES = 1_000_000


class _Form(BaseModel):
    mode: Literal["ask", "paste"] = "ask"
    policy: str = "default"
    question: str = ""
    answer: str = ""
    context: str = ""
    system: str = ""
    model: str = Field("", max_length=200)
    api_key: str = ""
    local_only: bool = False

    def trial(self, guard: RunningGuard) -> Trial:
        ask, key = self.mode == "ask", self.api_key.strip()
        if self.policy not in guard.rules():
            raise GuardError("the guard no longer has this policy: reload the page")
        if not (self.question if ask else self.answer).strip():
            raise GuardError("type a question first" if ask else "paste an answer first")
        if not (key.isascii() and key.isprintable()):
            raise GuardError("the API key holds a character that no key has")
        passages = [passage.strip() for passage in re.split(r"\n\s*\n", self.context) if passage.strip()]
        # A model sees the context only if it is in the prompt.
        system = "\n\n".join(filter(None, (self.system.strip(), *(passages if ask else ()))))
        turns = [{"role": "system", "content": system}] * bool(system) + [{"role": "user", "content": self.question}]
        case = Case(
            input=turns,
            actual_output="" if ask else self.answer,
            retrieval_context=passages or None,
            model=self.model.strip() or guard.default_model,
        )
        return Trial(self.policy, case, ask, self.local_only, key)


def routes(site: Site) -> list[Route]:
    if (guard := site.guard) is None:
        return []
    examples = json.loads(files(__package__).joinpath("examples.json").read_text(encoding="utf-8"))

    async def page(visit: Visit) -> Response:
        return await visit.page("playground", guard=guard, examples=examples)

    async def run(visit: Visit) -> Response:
        try:
            trial = _Form.model_validate(visit.form).trial(guard)
        except ValidationError as error:
            raise GuardError(explain(error)) from None
        lines = (json.dumps(event) + "\n" async for event in _events(visit, guard, trial))
        return StreamingResponse(lines, media_type="application/jsonl", headers={**PRIVATE, "X-Accel-Buffering": "no"})

    return [site.route("GET", "/playground", page), site.route("POST", "/playground", run, most_bytes=_MOST_BYTES)]


async def _events(visit: Visit, guard: RunningGuard, trial: Trial) -> AsyncIterator[dict[str, str]]:
    """Pieces of `text`, and then the `html` of the result or an `error`."""
    received: list[str] = []
    began = time.perf_counter()
    try:
        async with aclosing(guard.run(trial)) as run:
            async for step in run:
                if isinstance(step, Result):
                    yield {"html": await _shown(visit, step, "".join(received), time.perf_counter() - began)}
                else:
                    received.append(step)
                    yield {"text": step}
    except GuardError as error:
        yield {"error": str(error)}


async def _shown(visit: Visit, result: Result, received: str, seconds: float) -> str:
    rules = visit.site.rules(result.verdict.policy)
    view = AnswerView(result.verdict, result.case, rules)
    original = result.original and AnswerView(result.original.verdict, result.original.judged, rules)
    changed = received if received != result.case.actual_output else ""
    return await visit.render("result", view=view, original=original, received=changed, seconds=seconds)
