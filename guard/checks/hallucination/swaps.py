"""Places where a claim follows its passage but for a word or two.

In a long sentence NLI overlooks one changed word. Given the two wordings alone, it tells a synonym from a change.
"""

import re
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

from guard.checks.hallucination.words import is_han, words

_TOKEN = re.compile(r"[\u3400-\u9fff]|\d+(?:[.,:]\d+)*|[^\W\d_\u3400-\u9fff]+(?:'[a-z]+)?")
_MOST_CHANGED = 2
_AROUND = 3
_MOST_SWAPS = 2

_Token = tuple[str, int, int]


def swaps(claim: str, passage: str, known: set[tuple[str, str]]) -> list[tuple[str, str]]:
    """Short stretches of the claim, each as the passage words it and as the claim does. Best anchored first.

    A stretch whose pairs of words are all `known` from elsewhere in the context is no change.
    """
    ours, theirs = _tokens(claim), _tokens(passage)
    said, given = [token[0] for token in ours], [token[0] for token in theirs]
    steps = SequenceMatcher(None, said, given, autojunk=False).get_opcodes()
    found = []
    for at, (kind, start, end, their_start, their_end) in enumerate(steps):
        if kind != "replace":
            continue
        before = steps[at - 1][2] - steps[at - 1][1] if at else 0
        after = steps[at + 1][2] - steps[at + 1][1] if at + 1 < len(steps) else 0
        scale = 2 if is_han(said[start]) else 1
        small = max(end - start, their_end - their_start) <= _MOST_CHANGED * scale
        new = not set(said[start:end]) <= set(given) and not set(given[their_start:their_end]) <= set(said)
        neighbours = pairwise(said[max(0, start - 1) : end + 1])
        if small and new and before + after >= 2 * scale and not all(pair in known for pair in neighbours):
            first, last = max(0, start - _AROUND * scale), min(len(ours), end + _AROUND * scale) - 1
            left = claim[ours[first][1] if first else 0 : ours[start][1]]
            right = claim[ours[end - 1][2] : ours[last][2]]
            wordings = (
                passage[theirs[their_start][1] : theirs[their_end - 1][2]],
                claim[ours[start][1] : ours[end - 1][2]],
            )
            found.append((min(before, 3) + min(after, 3), left + wordings[0] + right, left + wordings[1] + right))
    return [(premise, hypothesis) for _, premise, hypothesis in sorted(found, reverse=True)[:_MOST_SWAPS]]


def _tokens(text: str) -> list[_Token]:
    return [(key, *token.span()) for token in _TOKEN.finditer(text) if (key := _key(token[0]))]


@lru_cache(maxsize=20_000)
def _key(token: str) -> str:
    return " ".join(words(token))
