"""Yes-or-no questions, and the replies to them."""

import re

_YES_OR_NO = re.compile(
    r"""\W{0,4}(?: (?P<yes>yes|yeah|yep|true|correct|s[íì]|sim|oui|ja|да|はい|네|是的?|对的?|可以|能|会|有|正确)
                 | no|nope|not[ ]at[ ]all|false|incorrect|não|non|nein|нет|いいえ|아니[요오]
                 | 不[是对能会行]?的?|不可以|否|没有|错误? )
        (?:[^\w\s'’-]|\s[-–—]|\s*$)""",
    re.IGNORECASE | re.VERBOSE,
)
_INVERTED = re.compile(
    r"""(?:(?:and|so|but),?[ ])? (?: do|does|did | (am|is|are|was|were|can|could|will|would|should|may|must|has|have) )
        [ ] (?:(I|we|you|he|she|it|they|there)[ ])?""",
    re.IGNORECASE | re.VERBOSE,
)
_OTHER_SIDE = {
    "i": "you",
    "we": "you",
    "you": "we",
    "my": "your",
    "our": "your",
    "your": "our",
    "me": "you",
    "am": "are",
}
_ASKING = re.compile(
    r"^¿|^请问|,? right(?=\?)|[吗么吧呢か]?\s?[?？]$|吗$|是否|(?:是不|能不|可不|有没|会不|要不)(?=[是能可有会要])"
)


def as_statement(question: str) -> str | None:
    """What a yes would assert, from the side of the one who answers. None if the text asks nothing."""
    statement = _ASKING.sub("", question).strip()
    if not (inverted := _INVERTED.match(statement)):
        return statement + ("." if statement.isascii() else "") if statement != question else None
    verb, subject = inverted.groups()
    said = [*filter(None, (subject, verb and verb.lower()) if subject else ()), *statement[inverted.end() :].split()]
    statement = " ".join(_OTHER_SIDE.get(word.lower(), word) for word in said)
    return f"{statement[:1].upper()}{statement[1:]}."


def says_yes(text: str) -> bool | None:
    """None unless it opens with a yes or a no."""
    opening = _YES_OR_NO.match(text)
    return opening and opening["yes"] is not None


def after_yes_or_no(text: str) -> str:
    opening = _YES_OR_NO.match(text)
    return text[opening.end() :] if opening else text
