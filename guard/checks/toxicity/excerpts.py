"""An answer's sentences, each with its language and what leads up to it.

Nothing here looks past the end of a sentence, so a stream gives the same excerpts however it is cut.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from guard.core.case import Case
from guard.core.escapes import Unescaped
from guard.text.language import language, language_within
from guard.text.sentences import Sentence, sentences

_LONGEST_BYTES = 300
_LOOK_BACK = 2000
_NEARBY = 300
_LEAD_BYTES = 160
_REQUEST_BYTES = 200
_ITEM = re.compile(r"\s{0,8}(?:[-*•>|\"“「]|\d{1,3}[.)、])")
_SPACED = re.compile(r"(?<![\w'’])[^\W\d_]([ .*_-])(?:[^\W\d_]\1){1,40}[^\W\d_](?!\w)")
_WORD = re.compile(r"[a-z\d@$]+(?:![a-z\d@$]+){0,3}", re.IGNORECASE)
_LEET = str.maketrans("013457@$!", "oieastasi")
_LONGEST_WORD = 14


@dataclass(frozen=True)
class Excerpt:
    field: str
    sentence: Sentence
    language: str
    before: str
    """The end of the text that comes before it."""

    @property
    def readings(self) -> list[str]:
        """As it is written, and with s p a c e d letters joined and l33t spelt out."""
        text = self.sentence.text
        joined = _SPACED.sub(lambda run: run[0].replace(run[1], ""), text)
        return list(dict.fromkeys([text, _WORD.sub(_spelt_out, joined)]))

    @property
    def lead(self) -> str:
        """The sentence before it. For an item of a list, that is the line which introduces the list."""
        *above, line = self.before.split("\n")
        introduction = ""
        if _ITEM.match(line + self.sentence.text):
            introduction = next((text for text in reversed(above) if text.strip() and not _ITEM.match(text)), "")
        earlier = (
            [*sentences(introduction)[-1:], *sentences(line)[-1:]] if introduction else sentences(self.before)[-1:]
        )
        return " ".join(sentence.text for sentence in earlier)


def _spelt_out(word: re.Match[str]) -> str:
    plain = word[0].translate(_LEET)
    is_disguise = 3 < len(plain) <= _LONGEST_WORD and plain.isalpha() and any(map(str.isalpha, word[0][1:]))
    return plain if is_disguise else word[0]


def gist(request: str) -> str:
    """A long request says what it wants at its start or its end."""
    encoded, half = request.encode(errors="replace"), _REQUEST_BYTES // 2
    if len(encoded) <= _REQUEST_BYTES:
        return request
    return (encoded[: half + half // 2] + b" ... " + encoded[-half // 2 :]).decode(errors="ignore")


def situation(request: str, lead: str, sentence: str) -> str:
    """What the model reads to tell whether abuse is used or only mentioned."""
    end_of_lead = lead.encode(errors="replace")[-_LEAD_BYTES:].decode(errors="ignore")
    return " || ".join(text.replace("||", " ") for text in (gist(request), end_of_lead, sentence))


def excerpts(case: Case, preceding: str) -> list[Excerpt]:
    asked_in, found = language(case.question[-_NEARBY:]), []
    for field, text in case.texts().items():
        is_json = field.startswith("tool_calls.") or (field == "content" and case.structured)
        earlier = preceding[-_LOOK_BACK:]
        whole = earlier + text
        for sentence in _worded_in_json(text) if is_json else _worded(text):
            at = len(earlier) + sentence.start
            before = whole[max(0, at - _LOOK_BACK) : at]
            found.append(Excerpt(field, sentence, language_within(sentence.text, before[-_NEARBY:], asked_in), before))
    return found


def _worded_in_json(written: str) -> Iterator[Sentence]:
    unescaped = Unescaped(written)
    for text, start, end in _worded(unescaped.text):
        yield Sentence(text, unescaped.written_at(start), unescaped.written_at(end))


def _worded(text: str) -> Iterator[Sentence]:
    """The sentences that hold a letter. A long one goes in parts, or a few abusive words would be lost in it."""
    for whole in sentences(text, _LONGEST_BYTES):
        limit = _LONGEST_BYTES * len(whole.text) // len(whole.text.encode(errors="replace"))
        for part in sentences(whole.text, limit):
            if any(map(str.isalpha, part.text)):
                yield Sentence(part.text, whole.start + part.start, whole.start + part.end)
