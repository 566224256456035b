"""One request's scoring, from its prompt to its verdict. The proxy, `/guard/score` and `Guard.score` all use it."""

from collections.abc import Iterable
from types import TracebackType
from typing import Self

from guard import telemetry
from guard.core.admission import Admission
from guard.core.engine import Outcome, Scoring
from guard.core.policy import Policy
from guard.core.protocols import Context, Models
from guard.core.verdict import Verdict, new_id
from guard.llm.extra_calls import ExtraCalls, Origin
from guard.llm.upstreams import Upstreams


class Run:
    """Without `admission` nothing is shed, and work waits for its turn until the deadline."""

    def __init__(
        self, policy: Policy, origin: Origin, models: Models, upstreams: Upstreams, admission: Admission | None
    ) -> None:
        self.id = new_id()
        self.calls = ExtraCalls(upstreams, origin)
        hidden = origin.format.history_hidden(origin.body)
        self.scoring = Scoring(policy, Context(models, self.calls, self.calls.llm), history_hidden=hidden)
        if admission:
            self.scoring.seek_admission(admission, origin.prompt)

    def answered(self) -> None:
        """The answer is complete, so calls and work that had to wait for it may go on."""
        self.calls.answered.set()
        self.scoring.stop_reading_ahead()

    def verdict(self, outcomes: Iterable[Outcome]) -> Verdict:
        """The one verdict on all of the choices, with what it cost. This ends the run."""
        if self.scoring.shed:
            telemetry.SHED.labels("scoring").inc()
        self.close()
        verdicts = [outcome.verdict.model_copy(update={"id": self.id}) for outcome in outcomes]
        return Verdict.of_choices(verdicts).model_copy(update={"usage": self.calls.caller.usage.model_copy()})

    def close(self) -> None:
        self.calls.close()
        self.scoring.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.close()
