"""Running the detectors over a text."""

import re
from collections.abc import Iterator, Sequence

from guard.checks.pii import credentials, identifiers
from guard.checks.pii.emails import emails
from guard.checks.pii.hit import Hit
from guard.checks.pii.layout import Layout
from guard.checks.pii.markup import Rendered, plain
from guard.checks.pii.naming import Passage
from guard.checks.pii.phones import phones
from guard.core.escapes import Unescaped
from guard.core.finding import Span
from guard.text.sentences import Sentence, sentences

DEFAULT_REGIONS = ("US", "CN")

_HAS_NUMBER = re.compile(r"[0-9]{2}")


def scan(written: str, regions: Sequence[str] = DEFAULT_REGIONS, preceding: str = "") -> list[Hit]:
    """Every value, in order. One that lies inside another, as a phone number in a card's digits, is dropped.

    Labels come from earlier text, so a gated stream that passes what came before as `preceding` gets the same result as
    the whole text. Only a private key spans sentences: a stream finds it piece by piece, from its first secret line.
    Escapes are read in any text, because JSON and code also come unannounced, and a stream shows only a part of them.
    """
    unescaped = Unescaped(written)
    text = unescaped.text
    layout = Layout(text, preceding)
    hits = list(credentials.private_keys(text, preceding))
    for sentence in sentences(text, limit=len(text)):
        # Taking the styles out joins the parts of a value. Leaving them in shows a tag's attributes, and keeps a value
        # apart from a styled word that touches it.
        source = plain(sentence.text)
        views = {view.text: view for view in (Rendered(source), Rendered(source, styles=False))}
        for view in views.values():
            hits += _in_sentence(sentence, view, layout, regions)
    outermost: list[Hit] = []
    for hit in sorted(hits, key=lambda hit: (hit.start, -hit.end)):
        if not outermost or hit.end > outermost[-1].end:
            outermost.append(hit)
    return [hit.moved(unescaped.written_at) for hit in outermost]


def _in_sentence(sentence: Sentence, view: Rendered, layout: Layout, regions: Sequence[str]) -> Iterator[Hit]:
    passage = Passage(view.text, lambda offset: layout.labels(sentence.start + view.written_at(offset)))
    for hit in _detect(passage, regions):
        yield view.as_written(hit).moved(lambda offset: sentence.start + offset)


def _detect(passage: Passage, regions: Sequence[str]) -> Iterator[Hit]:
    yield from credentials.tokens(passage)
    yield from emails(passage.text)
    if _HAS_NUMBER.search(passage.text):
        yield from identifiers.cn_ids(passage.text)
        yield from identifiers.cards(passage)
        yield from identifiers.ibans(passage.text)
        yield from identifiers.us_ssns(passage)
        yield from phones(passage, regions)


def find(text: str) -> list[Span]:
    """The span of every value of every kind, labelled with its kind."""
    return [span for hit in scan(text) for span in hit.spans()]
