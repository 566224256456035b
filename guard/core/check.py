"""The shape of a check."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from typing import ClassVar, Literal

from pydantic import BaseModel, ConfigDict

from guard.core.case import Case
from guard.core.finding import Action, Finding, Score
from guard.core.protocols import Context


class Thresholds(BaseModel):
    """Comparisons are strict, and None is off."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    flag_below: Score | None = None
    block_below: Score | None = None
    flag_above: Score | None = None
    block_above: Score | None = None

    @property
    def can_block(self) -> bool:
        return self.block_below is not None or self.block_above is not None

    def action(self, score: float | None) -> Action:
        if score is None:
            return "pass"
        if _outside(score, self.block_below, self.block_above):
            return "block"
        return "flag" if _outside(score, self.flag_below, self.flag_above) else "pass"


def _outside(score: float, low: float | None, high: float | None) -> bool:
    return (low is not None and score < low) or (high is not None and score > high)


class Check(BaseModel):
    """A check's fields are its configuration. One instance serves all requests, so it keeps no request's data.

    To give up, raise `Failed` or `Unchecked`, or return a finding with that status.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    scope: ClassVar[Literal["sentence", "answer"]] = "answer"
    """A gated stream calls a `sentence` check on a few sentences at a time and keeps the worst score."""
    reads_ahead: ClassVar[bool] = False
    reads_input: ClassVar[bool] = False
    """Whether a built-in check makes sense among `input_checks`, where there is no answer."""

    @abstractmethod
    async def __call__(self, case: Case, ctx: Context) -> Finding: ...

    def default_thresholds(self) -> Thresholds:
        """What applies where a policy sets none. It also tells which way the score points."""
        return Thresholds(flag_below=0.5)

    def default_warnings(self) -> Mapping[str, Thresholds]:
        """Thresholds on parts that flag beside `flag_below`, and are off without it or with a calibration file."""
        return {}

    def part_names(self) -> Collection[str] | None:
        """Shell patterns for its findings' parts: a threshold on any other is refused at load. None allows any."""
        return None

    def local_models(self) -> Collection[str]:
        """What to load before the first request: `nli`, `embed`, `classify` or `classify:NAME`."""
        return ()

    def judge_names(self) -> Collection[str]:
        """The judges that it asks or samples from, so that a misspelt one is refused at load."""
        return ()

    def offline_fields(self) -> Collection[str]:
        """The case fields that it needs and live traffic lacks, such as `expected_output`."""
        return ()

    def needs_history(self, case: Case) -> bool:
        """Whether its finding is incomplete where the upstream holds turns that the case does not show."""
        return self.scope == "answer"

    def planned_calls(self) -> dict[str, int]:
        """The most calls that it makes for an answer, retries aside, by purpose: `sample`, `reflection`, `judge`."""
        return {}

    def start(self, prompt: Case, ctx: Context) -> None:
        """Begin what needs only the prompt, such as drawing samples. `/guard/score` calls it too."""

    async def read_ahead(self, case: Case, ctx: Context) -> None:
        """Ask the models now what the check will ask them later, so that their results are cached by then.

        The answer is the finished sentences so far, of which `ctx.preceding` was given before. At first it is empty.
        """

    async def propose(self, case: Case, finding: Finding, ctx: Context) -> Case | None:
        """A better answer than the flagged one, for `repair: true`. The engine runs every check on it again."""
        return None
