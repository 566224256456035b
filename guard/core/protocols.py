"""What a check may use. Failures are `Failed` or `Unchecked`."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from guard.core.case import Message, Reply
from guard.core.finding import Action, Finding
from guard.core.memo import Memo

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

INTENT = "guard/intent"
"""The shipped classifier of what a text does. A sentence is a `claim`, `social` (courtesy or a question), `unknown` (it
admits not knowing) or a `refusal`. A request is `open` if wholly different replies could all be right.
A sentence or a clause is `checkable` if it states something that a context could bear out."""
INTENT_LANGUAGES = frozenset({"en", "zh", "es", "fr", "de", "pt", "it", "ru", "ja", "ko"})
"""Those that it was fitted on. In any other, every sentence is a claim and every request is closed."""
SAFETY_ENCODER = "guard/safety-encoder"
"""The shipped toxicity model without its n-grams, which know only English and Chinese. Beside `toxic` and `biased`, it
tells whether abuse is `severe` (a threat or hate), whether it is only `mentioned` in its situation, and whether a
request asks for `fiction`."""


class Nli(NamedTuple):
    entailment: float
    neutral: float
    contradiction: float


class Grounding(NamedTuple):
    context: str
    claim: str


class Models(Protocol):
    """Local inference. Pass all of a step's inputs in one call, so that they share batches."""

    async def nli(self, pairs: Sequence[tuple[str, str]]) -> list[Nli]:
        """Probabilities for each (premise, hypothesis), from a model that reads its language, or `Unreadable`."""

    async def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        """One unit vector a text."""

    async def embed_tokens(self, texts: Sequence[str]) -> "list[NDArray[np.float32]]":
        """One unit vector a token, for each text."""

    async def classify(self, texts: Sequence[str], model: str | None = None) -> list[dict[str, float]]:
        """Probabilities by label, from the named text classifier or the shipped toxicity and bias model."""

    async def ground(self, pairs: Sequence[Grounding], model: str) -> list[float]:
        """The probability that each claim is not borne out by its context, from the named pretrained grounder."""


@dataclass(frozen=True)
class Draw:
    """One more answer to the user's request."""

    index: int
    """Tells apart draws that are otherwise alike."""
    instruction: str = ""
    """Goes at the end of the last user turn."""
    temperature: float | None = 1.0
    """None inherits the request's."""
    max_tokens: int = 1024
    source: str | None = None
    """A judge's name, to draw from that model rather than the answering one."""


class Sampler(Protocol):
    def draw(self, draws: Sequence[Draw]) -> list[Awaitable[Reply]]:
        """Start these draws now; one that this request already started is not repeated.

        It never raises, and the results need not be awaited. Awaiting one raises `Failed` (an error, or an empty or
        cut-off reply) or `Unchecked`. Draws passed together that differ only in `index` share a call where `n` works.
        """


class Llm(Protocol):
    @property
    def model(self) -> str | None:
        """The name under which it is called."""

    async def ask(
        self,
        prompt: str,
        *,
        reflection: bool = False,
        max_tokens: int = 2048,
        logprobs: bool = False,
        attachments: Sequence[dict[str, Any]] = (),
    ) -> Reply:
        """Send one user message and none of the request's other settings. An empty or cut-off reply is `Failed`.

        `max_tokens` is for the visible reply: models that reason get room on top of it.
        """

    async def chat(self, turns: Sequence[Message], *, max_tokens: int) -> Reply:
        """Send these turns to Chat Completions, for a classifier whose own template asks the question."""

    async def moderate(self, text: str) -> dict[str, Any]:
        """The result of the server's `/moderations` route for this text."""


@dataclass(frozen=True)
class Context:
    """What one check can reach while it judges one request."""

    models: Models
    sampler: Sampler
    llm: Callable[[str | None], Llm]
    """A judge by name (`default` always exists), or the answering model for None."""
    action_for: Callable[[Finding], Action] | None = None
    preceding: str = ""
    """Where a gated stream is judged a few sentences at a time: the text of the same field that came before them."""
    is_input: bool = False
    """The text is a user turn or a tool result. It stands in the case both as the input and as the output."""
    masked: Mapping[str, str] = field(default_factory=dict)
    """The value for which each placeholder in the case stands."""
    memo: Memo = field(default_factory=Memo)
    """For what a built-in check works out from the prompt while it reads ahead."""

    def settles(self, one: Finding, other: Finding) -> bool:
        """Whether the two ends of a range of outcomes lead to the same action, so that more work changes nothing."""
        return self.action_for is not None and self.action_for(one) == self.action_for(other)
