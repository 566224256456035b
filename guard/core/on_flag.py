"""Acting on a flag, so that it protects somebody."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, StrictBool

from guard.core.case import Case
from guard.core.engine import Outcome
from guard.core.notices import stock
from guard.core.policy import Policy
from guard.core.verdict import Verdict
from guard.text.content import is_json


class OnFlag(BaseModel):
    """They are tried in this order."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    retry_with: str | None = Field(None, min_length=1)
    """A judge that answers the request once more."""
    tool_calls: Literal["withhold"] | None = None
    notice: StrictBool | str = False
    """A caution after the answer: a stock one in its language, or this text."""

    @property
    def acts(self) -> str | None:
        """The first key that is set."""
        return next((key for key, value in self if value), None)


async def act(
    settings: OnFlag,
    policy: Policy,
    outcome: Outcome,
    inputs: Verdict | None,
    retry: Callable[[Case], Awaitable[Outcome | None]] | None,
) -> Outcome:
    """A flag on the input withholds tool calls too, since an injected document may be behind them."""
    verdict, case = outcome.verdict, outcome.replacement or outcome.judged
    if verdict.action == "block":
        return outcome
    flagged = any(name in policy.rules and not policy.rules[name].redact for name in verdict.reasons)
    whole = verdict.findings.keys() == policy.rules.keys()  # or else the reply was cut off, or not all read
    if flagged and whole and retry and (second := await retry(outcome.judged)):
        outcome = replace(second, original=outcome.original or outcome)
        verdict, case, flagged = second.verdict, second.judged, False
    failed = any(one.status == "failed" and one.action != "pass" for one in verdict.findings.values())
    doubted = flagged or failed or (inputs is not None and inputs.action != "pass")
    withheld = bool(settings.tool_calls and case.tools_called) and doubted
    notice = ""
    if flagged and settings.notice and _is_prose(case):
        notice = "\n\n" + (stock("caution", case) if settings.notice is True else settings.notice)
    elif withheld and not case.answer.strip() and not case.structured:
        # Providers refuse an empty turn when the app sends it back.
        notice = settings.notice if flagged and isinstance(settings.notice, str) else ""
        notice = notice or stock("withheld", case)
    modified = "withheld" if withheld else verdict.modified or ("annotated" if notice else None)
    return replace(outcome, verdict=verdict.model_copy(update={"modified": modified}), withheld=withheld, notice=notice)


def _is_prose(case: Case) -> bool:
    """An app may parse JSON that it asked for only in words, bare or in a fence."""
    answer = case.answer.strip()
    if not answer or case.structured:
        return False
    return not is_json(answer.strip("`").removeprefix("json"), scalars=False)
