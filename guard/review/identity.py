"""How the store names whose answer it is.

Apps often name a user by an email address. Masking would make all such users one, so the store writes a pseudonym
in place of a value that it must not keep, and a filter looks for the value and for its pseudonym.
"""

import hashlib
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from guard.core.attribution import Attribution
from guard.review.content import storable
from guard.review.settings import Content

ATTRIBUTION = tuple(field.name for field in fields(Attribution))
_LONGEST = 200


def pseudonym(value: str) -> str:
    return "sha256:" + hashlib.sha256(value.encode(errors="surrogatepass")).hexdigest()[:24]


def spellings(value: str) -> list[str]:
    """Every way in which the store may have written it."""
    return [storable(value), pseudonym(value)]


def columns(attribution: Attribution, content: Content, mask: Callable[[str], str]) -> dict[str, Any]:
    def bounded(value: str | None, clean: Callable[[str], str] = storable) -> str | None:
        return value and (value if len(value) <= _LONGEST and clean(value) == value else pseudonym(value))

    def private(value: str | None) -> str | None:
        return value and pseudonym(value) if content == "none" else bounded(value, mask)

    return {
        "client": bounded(attribution.client),
        "user": private(attribution.user),
        "tags": {bounded(name, mask): private(value) for name, value in attribution.tags.items()},
        "trace_id": bounded(attribution.trace_id),
        "response_id": bounded(attribution.response_id),
        "source": attribution.source,
        "test": attribution.test,
    }
