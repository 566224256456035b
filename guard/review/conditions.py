"""Filters as SQL on `guard_verdicts`."""

from collections.abc import Iterator
from itertools import product

from sqlalchemy import ColumnElement, Text, exists, func, literal, or_, select, tuple_

from guard.review.filters import Filters
from guard.review.identity import spellings
from guard.review.search import terms
from guard.review.tables import Instant, Tags, texts, verdicts

_V = verdicts.c


def conditions(filters: Filters) -> Iterator[ColumnElement[bool]]:
    for name in ("action", "cause", "mode", "model", "policy", "source", "test"):
        if (value := getattr(filters, name)) is not None:
            yield _V[name] == value
    for name in ("client", "user", "trace_id", "response_id"):
        if value := getattr(filters, name):
            yield _V[name].in_(spellings(value))
    for name, value in filters.tags.items():
        yield or_(*(_has_tag(*tag) for tag in product(spellings(name), spellings(value))))
    if filters.check:
        listed = ", " + _V.reasons + ", " + func.coalesce(_V.original_reasons, "") + ","
        yield or_(*(listed.contains(f", {filters.check}{end}", autoescape=True) for end in (",", ":failed,")))
    if filters.label:
        label = _V.answer_correct
        # SQLite's index serves IN, but not IS NOT NULL.
        labelled = label.in_((True, False))
        yield {"right": label, "wrong": ~label, "any": labelled, "none": label.is_(None)}[filters.label]
    if filters.since:
        yield _V.created_at >= filters.since
    if filters.until:
        yield _V.created_at < filters.until
    if filters.cursor:
        yield tuple_(_V.created_at, _V.id) < tuple_(literal(filters.cursor[0], Instant), literal(filters.cursor[1]))
    if filters.q:
        yield or_(_named(filters.q), _mentions(filters.q))


def _named(query: str) -> ColumnElement[bool]:
    """The answers whose id, user, trace id or response id this is. As a subquery, it reads indexes and not rows."""
    other = verdicts.alias().c
    matches = (other[name].in_(spellings(query.strip())) for name in ("id", "user", "trace_id", "response_id"))
    return _V.id.in_(select(other.id).where(or_(*matches)))


def _mentions(query: str) -> ColumnElement[bool]:
    words = (texts.c.text.contains(term, autoescape=True) for term in terms(query))
    return exists().where(texts.c.created_at == _V.created_at, texts.c.id == _V.id, *words)


def _has_tag(name: str, value: str) -> ColumnElement[bool]:
    """SQLite's LIKE ignores case, and `replace` is the exact search that both databases have."""
    return func.replace(_V.tags, literal({name: value}, Tags), "", type_=Text) != _V.tags
