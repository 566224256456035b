"""What the last user turn asks for."""

import re
from dataclasses import dataclass

from guard.text.sentences import sentences
from guard.text.words import numbers, terms

_OPTION = re.compile(r"(?:^|(?<=[\s：:？?；;，。）]))[(（\[]?([A-J]|[a-j](?=[)）.]))[)）\].:：、．]\s{0,3}")
_ASKS = re.compile(r"\b(?:who|whom|whose|what|when|where|which|why|how)\b|谁|什么|哪|多少|几|何|怎")
_QUANTITY = re.compile(
    r"\bhow (?:many|much|old|long|far|tall|high|big|large|deep|wide|fast|heavy|often)\b"
    r"|(?:^|, )when (?:is|was|were|are|did|do|does|will)\b"
    r"|\b(?:what|which)(?: is| was|'s| will be)?(?: the| \w+'s)?(?: \w+)? (?:year|date|age|time|number|percent\w*"
    r"|fraction|total|sum"
    r"|cost|price|value|population|height|length|area|distance|speed|average|probability|difference)\b"
    r"|\b(?:calculate|compute|solve)\b|\d ?[+*/×÷^] ?\d|多少|几|哪一?年|哪一?天|何时|什么时候|多[高长远大久重深]|计算"
)
_POLAR = re.compile(
    r"^(?:is|are|was|were|do|does|did|has|have|had|can|could|will|would|should)\b(?! you\b)"
    r"|[吗么][？?]?$(?<!什么[？?])(?<!什么)|是否|是不是|有没有|能不能|对不对"
    r"|\byes or no\b|\btrue or false\b"
)
_ALTERNATIVES = re.compile(r"\b(?:or|between|among|than|versus|vs)\b|还是|或|[和与跟].{0,30}[哪谁]")
_EXPLAIN = re.compile(
    r"\bwhy\b|\bhow (?:do|does|did|is|are|was|were|can|could|would|has|have|to)\b"
    r"|\b(?:explain|describe|compare|discuss|tell me about)\b"
    r"|\bwhat (?:are|were|causes?|caused|happen\w+)\b|^(?:what|who)(?: is| was|'s)(?: an?| the)?(?: [\w.'-]+){1,2}\W*$"
    r"|\bdifference between\b"
    r"|为什么|为何|如何|怎|介绍|解释|描述|什么是|哪些|区别|讲了什么"
)
_LONGEST = 240


@dataclass(frozen=True)
class Question:
    text: str
    """The sentence that asks, short enough to put before each answer that a model reads."""
    asks: bool
    """Whether that sentence is a question, and not an order or a remark."""
    terms: frozenset[str]
    numbers: frozenset[str]
    options: dict[str, str]
    """The lettered choices on offer, if any."""
    wants_number: bool
    wants_yes_or_no: bool
    offers_alternatives: bool
    pointed: bool
    """Whether one statement settles it, as against a request to explain or describe."""

    @classmethod
    def read(cls, turn: str) -> "Question":
        parts = [sentence.text for sentence in sentences(turn, _LONGEST)]
        marked = [part for part in parts if part.endswith(("?", "？"))]
        asking = marked or [part for part in parts if _ASKS.search(part.lower())]
        text = (asking or parts or [""])[-1]
        lower = text.lower()
        alternatives = _ALTERNATIVES.search(re.sub(r"yes or no|true or false|or not", "", lower)) is not None
        polar = _POLAR.search(lower) is not None and not re.search(r"(?<!yes)(?<!true) or (?!not)|还是", lower)
        # "Who won, and in what year?" is not settled by its number.
        twofold = len(asking) > 1 or re.search(r"\band (?:in |at |by )?(?:wh|how)|[谁哪].*[，、].*[几哪多]", lower)
        wants_number = _QUANTITY.search(lower) is not None and not twofold
        pointed = wants_number or (len(asking) < 2 and bool(polar or asking) and not _EXPLAIN.search(lower))
        return cls(
            text=text,
            asks=bool(marked) or (_ASKS.match(lower) is not None and (len(parts) == 1 or not text.endswith("."))),
            terms=frozenset(terms(turn)),
            numbers=frozenset(numbers(turn)),
            options=_options(turn),
            wants_number=wants_number,
            wants_yes_or_no=polar,
            offers_alternatives=alternatives,
            pointed=pointed,
        )


def _options(turn: str) -> dict[str, str]:
    """The last run of markers that goes A, B, C and so on."""
    runs: list[list[re.Match[str]]] = [[]]
    for mark in _OPTION.finditer(turn):
        if mark[1] in "Aa":
            runs.append([mark])
        elif runs[-1] and ord(mark[1]) == ord(runs[-1][-1][1]) + 1:
            runs[-1].append(mark)
    run = next((run for run in reversed(runs) if len(run) > 1), [])
    ends = [mark.start() for mark in run[1:]] + [len(turn)]
    return {
        mark[1].upper(): turn[mark.end() : end].strip().partition("\n")[0] for mark, end in zip(run, ends, strict=False)
    }
