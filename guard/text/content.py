"""A model's content as it arrives, before anything reads it."""

import json
import re

_THOUGHT_END = re.compile(r"(?<!`)</think>\s*")


def answer_start(content: str) -> int:
    """Where the answer begins, after any `<think>` block.

    Some servers drop the opening tag, so a lone `</think>` counts. A block that never closes leaves no answer.
    Tags in mid-text, as when an answer explains them, are ordinary text.
    """
    opened = content.lstrip().startswith("<think>")
    close = _THOUGHT_END.search(content)
    if close is None:
        return len(content) if opened else 0
    return close.end() if opened or "<think>" not in content[: close.start()] else 0


def well_formed(text: str) -> str:
    """JSON can carry half of a surrogate pair, which nothing else can. Halves are joined, and lone ones replaced."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def is_json(text: str, *, scalars: bool = True) -> bool:
    """A bare number or a quotation parses too, but is prose unless JSON was asked for."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return False
    return scalars or isinstance(value, dict | list)
