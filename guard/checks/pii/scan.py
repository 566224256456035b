"""Running the detectors over a text."""

import re
from collections.abc import Iterator, Sequence

from guard.checks.pii import contacts, credentials, identifiers
from guard.checks.pii.hit import Hit
from guard.core.escapes import Unescaped
from guard.core.finding import Span
from guard.text.sentences import sentences

DEFAULT_REGIONS = ("US", "CN")

# One character for one, so that offsets hold: full-width forms, and the spaces and hyphens that models typeset with.
_PLAIN = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
    **dict.fromkeys(map(ord, "\u00a0\u2007\u2009\u202f\u3000"), ord(" ")),
    **dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2212"), ord("-")),
}
_HAS_NUMBER = re.compile(r"[0-9]{2}")


def plain(text: str) -> str:
    return text.translate(_PLAIN)


def scan(written: str, regions: Sequence[str] = DEFAULT_REGIONS) -> list[Hit]:
    """Every value, in order. One that lies inside another, as a phone number in a card's digits, is dropped.

    Only a private key is read across sentences, so a gated stream gets the same result as the whole text.
    Escapes are read in any text, because JSON and code also come unannounced, and a stream shows only a part of them.
    """
    unescaped = Unescaped(written)
    text, place = unescaped.text, unescaped.written_at
    hits = list(credentials.private_keys(text))
    for sentence in sentences(text, limit=len(text)):
        for hit in _in_sentence(plain(sentence.text), regions):
            hits.append(hit._replace(start=sentence.start + hit.start, end=sentence.start + hit.end))
    outermost: list[Hit] = []
    for hit in sorted(hits, key=lambda hit: (hit.start, -hit.end)):
        if not outermost or hit.end > outermost[-1].end:
            outermost.append(hit)
    return [hit._replace(start=place(hit.start), end=place(hit.end)) for hit in outermost]


def _in_sentence(sentence: str, regions: Sequence[str]) -> Iterator[Hit]:
    yield from credentials.tokens(sentence)
    yield from contacts.emails(sentence)
    if _HAS_NUMBER.search(sentence):
        yield from identifiers.cn_ids(sentence)
        yield from identifiers.cards(sentence)
        yield from identifiers.ibans(sentence)
        yield from identifiers.us_ssns(sentence)
        yield from contacts.phones(sentence, regions)


def find(text: str) -> list[Span]:
    """The span of every value of every kind, labelled with its kind."""
    return [Span(start=hit.start, end=hit.end, score=1.0, label=hit.entity) for hit in scan(text)]
