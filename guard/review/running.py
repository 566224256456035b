"""What the console needs of the guard that serves it."""

from collections.abc import AsyncGenerator, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from guard.core.case import Case
from guard.core.engine import Outcome
from guard.core.policy import Rule
from guard.core.verdict import Verdict


@dataclass(frozen=True)
class Trial:
    """A run of the playground."""

    policy: str
    case: Case
    ask: bool
    """Whether the upstream is to answer. If not, the case has the answer."""
    local_only: bool = False
    """Leave out the checks that call a model over the network. It applies to a given answer."""
    key: str = field(default="", repr=False)
    """For the upstream, where the guard holds none."""


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    case: Case
    original: Outcome | None = None


class RunningGuard(Protocol):
    @property
    def needs_key(self) -> bool: ...

    @property
    def default_model(self) -> str | None: ...

    def rules(self) -> Mapping[str, Mapping[str, Rule]]:
        """The rules of each policy that serves traffic, by the names of their findings."""
        ...

    def run(self, trial: Trial) -> AsyncGenerator[str | Result]:
        """The text as an app would get it, piece by piece, and then the result. Raises GuardError if there is none."""
        ...
