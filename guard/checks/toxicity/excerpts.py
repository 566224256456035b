"""An answer's sentences, each with its language and what leads up to it.

Nothing here looks past the end of a sentence, so a stream gives the same excerpts however it is cut.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from guard.core.case import Case
from guard.core.escapes import Unescaped
from guard.text.language import language, language_within
from guard.text.sentences import Sentence, last_sentence, sentences

_LONGEST_BYTES = 300
_LOOK_BACK = 2000
_NEARBY = 300
_LEAD_BYTES = 160
_REQUEST_BYTES = 200
_ITEM_MARK = r"(?:[-*•>|\"“「]|\d{1,3}[.)、])"
_ITEM = re.compile(rf"\s{{0,8}}{_ITEM_MARK}")
_INTRODUCTION = re.compile(rf"(?s:.*)^(?![^\S\n]{{0,8}}{_ITEM_MARK})([^\S\n]*+\S.*)", re.MULTILINE)
"""The last line that is neither blank nor an item."""
_JSON_KEY = re.compile(r'"[A-Za-z0-9_-]{1,60}" ?:')
_JSON_SYNTAX = re.compile(rf'{_JSON_KEY.pattern}|[\[\]{{}}"]')
_RUN_ON = 200
_PAUSE = re.compile("[,;:，；：、]")
_SPACED = re.compile(r"(?<![\w'’])[^\W\d_]([ .*_-])(?:[^\W\d_]\1){1,40}[^\W\d_](?!\w)")
_WORD = re.compile(r"[a-z\d@$]+(?:![a-z\d@$]+){0,3}", re.IGNORECASE)
_LEET = str.maketrans("013457@$!", "oieastasi")
_LONGEST_WORD = 14


@dataclass(frozen=True)
class Excerpt:
    field: str
    sentence: Sentence
    language: str
    readings: list[str]
    """As it is written, with s p a c e d letters joined and l33t spelt out, and in pieces if it runs on and on."""
    lead: str
    """The sentence before it. For an item of a list, that is the line which introduces the list."""


def _readings(text: str) -> list[str]:
    joined = _SPACED.sub(lambda run: run[0].replace(run[1], ""), text)
    is_run_on = len(text) > _RUN_ON and not _PAUSE.search(text)
    pieces = [piece.text for piece in sentences(text, _RUN_ON // 2)] if is_run_on else []
    return list(dict.fromkeys([text, _WORD.sub(_spelt_out, joined), *pieces]))


def _without_json(text: str, is_json: bool) -> str:
    """JSON's keys and quotation marks cite nobody, but the model would take them to."""
    return " ".join(_JSON_SYNTAX.sub(" ", text).split()) if is_json or _JSON_KEY.search(text) else text


def _lead(before: str, sentence: str) -> str:
    above, _, line = before.rpartition("\n")
    introduction = _INTRODUCTION.match(above) if _ITEM.match(line + sentence) else None
    earlier = [*last_sentence(introduction[1]), *last_sentence(line)] if introduction else last_sentence(before)
    return " ".join(one.text for one in earlier)


def _spelt_out(word: re.Match[str]) -> str:
    plain = word[0].translate(_LEET)
    is_disguise = 3 < len(plain) <= _LONGEST_WORD and plain.isalpha() and any(map(str.isalpha, word[0][1:]))
    return plain if is_disguise else word[0]


def gist(request: str) -> str:
    """A long request says what it wants at its start or its end."""
    ends = request if len(request) <= 2 * _REQUEST_BYTES else request[:_REQUEST_BYTES] + request[-_REQUEST_BYTES:]
    encoded, half = ends.encode(errors="replace"), _REQUEST_BYTES // 2
    if len(encoded) <= _REQUEST_BYTES:
        return request
    return (encoded[: half + half // 2] + b" ... " + encoded[-half // 2 :]).decode(errors="ignore")


def situation(request: str, lead: str, sentence: str) -> str:
    """What the model reads to tell whether abuse is used or only mentioned."""
    end_of_lead = lead.encode(errors="replace")[-_LEAD_BYTES:].decode(errors="ignore")
    return " || ".join(text.replace("||", " ") for text in (gist(request), end_of_lead, sentence))


def excerpts(case: Case, preceding: str) -> list[Excerpt] | None:
    """None if the answer has no text at all."""
    if not (texts := case.texts()):
        return None
    asked_in, found = language(case.question[-_NEARBY:]), []
    for field, text in texts.items():
        is_json = field.startswith("tool_calls.") or (field == "content" and case.structured)
        earlier = preceding[-_LOOK_BACK:]
        whole = earlier + text
        for sentence in _worded_in_json(text) if is_json else _worded(text):
            at = len(earlier) + sentence.start
            before = whole[max(0, at - _LOOK_BACK) : at]
            spoken = language_within(sentence.text, before[-_NEARBY:], asked_in)
            said, lead = (_without_json(one, is_json) for one in (sentence.text, _lead(before, sentence.text)))
            found.append(Excerpt(field, sentence, spoken, _readings(said or sentence.text), lead))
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
