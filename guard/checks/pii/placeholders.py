"""The marks that stand for masked values, such as `[EMAIL_1]`."""

import re
from collections.abc import Container, Iterator
from typing import get_args

from guard.checks.pii.hit import Entity

LITERAL = "literal"
"""The kind of a text that only looks like a placeholder."""
PLACEHOLDER = re.compile(rf"\[({'|'.join((*get_args(Entity), LITERAL)).upper()})_\d{{1,9}}\]")


def placeholders(text: str, known: Container[str]) -> Iterator[re.Match[str]]:
    return (mark for mark in PLACEHOLDER.finditer(text) if mark[0] in known) if known else iter(())
