"""What the last user turn gives, so that repeating it counts for nothing."""

import re
from dataclasses import dataclass

from guard.text.sentences import sentences
from guard.text.values import Value, values
from guard.text.words import grams

_OPTION = re.compile(r"(?:^|(?<=[\s：:？?；;，。）]))[(（\[]?([A-J]|[a-j](?=[)）.]))[)）\].:：、．]\s{0,3}")
_CHARACTERS_READ = 4000
_LONGEST_SENTENCE = 240


@dataclass(frozen=True)
class Question:
    turn: str
    """The start and the end of a long turn, where the request usually stands."""
    text: str
    """The sentence that asks, short enough to put before each answer that a model reads."""
    terms: frozenset[str]
    values: list[Value]
    options: dict[str, str]
    """The lettered choices on offer, if any."""

    @classmethod
    def read(cls, turn: str) -> "Question":
        turn = both_ends(turn, _CHARACTERS_READ)
        parts = [sentence.text for sentence in sentences(turn, _LONGEST_SENTENCE)]
        text = ([part for part in parts if part.endswith(("?", "？"))] or parts or [""])[-1]
        return cls(turn, text, frozenset(grams(turn)), values(turn), _options(turn))


def both_ends(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length // 2]}\n{text[-length // 2 :]}"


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
