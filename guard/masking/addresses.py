"""Whether a place in an answer is part of an address.

A page fetches an image's address unasked, so a value in one would reach whoever got the model to write it.
"""

import re

LOOK_AHEAD = 2

_LONGEST_WORD = 4096

_IN_WORD = re.compile(r"//|\\\\|\]\(|url\(|www\.|\.[a-z]{2,24}[/?#]|[?&][\w%.-]{0,64}=|&#|mailto:|data:", re.IGNORECASE)
_BEFORE_HOST = re.compile(r"\.[a-z\d]|[@/]", re.IGNORECASE)
_DEFINITION = re.compile(r"[\s>*+-]{0,16}\[[^\]]{1,999}\]:\s*(?:<[^>]*|\S*[/.:]\S*)")
_STARTS_ADDRESS = re.compile(r"\s{0,16}(?:[a-z][a-z\d+.-]{0,20}:)?[/\\]", re.IGNORECASE)
_TAG = re.compile(r"<[a-z][^<=]{0,200}=", re.IGNORECASE)


def in_address(before: str, after: str, *, is_json: bool) -> bool:
    """In doubt it is. `after` needs to hold no more than `LOOK_AHEAD` characters."""
    if is_json:
        before = _open_string(before)
        if _STARTS_ADDRESS.match(before):
            return True
    word = before[max(before.rfind(" "), before.rfind("\n")) + 1 :]
    opened = before.rfind("<")
    return bool(
        len(word) > _LONGEST_WORD
        or _IN_WORD.search(word)
        or _BEFORE_HOST.match(after)
        or any(before.rfind(start) > before.rfind(")") for start in ("](", "url("))
        or any(_in_quoted_address(before, quote) for quote in "\"'")
        or (opened > before.rfind(">") and (_TAG.match(before, opened) or "//" in before[opened:]))
        or _DEFINITION.fullmatch(before, before.rfind("\n") + 1)
    )


def _in_quoted_address(text: str, quote: str) -> bool:
    """Whether the last such quotation mark opens an address, or the value of a tag's attribute."""
    head, found, quoted = text.rpartition(quote)
    return bool(found and (_STARTS_ADDRESS.match(quoted) or (head.rstrip().endswith("=") and "<" in head)))


def _open_string(text: str) -> str:
    """The JSON string in which the text ends, with its quotation marks and line breaks unescaped."""
    plain = text.replace("\\\\", "\0").replace('\\"', "\1")
    return plain[plain.rfind('"') + 1 :].replace("\\n", "\n").replace("\\/", "/").replace("\1", '"').replace("\0", "\\")
