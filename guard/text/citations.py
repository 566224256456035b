"""The marks by which an answer cites its sources."""

import re

_SOURCE = r"(?:\^|(?:doc(?:ument)?|source|ref|passage|citation|id)[ :_]{0,2})?\d{1,2}"
_SET_OFF = (
    r"<sup>[\d, \[\]]{1,20}</sup>(?<!\d<sup>\d</sup>)"
    r"|\((?:doc(?:ument)?|source|passage)s?[ :#]{1,2}[\d, &]{1,12}\)|\(sources?: [^()\n]{1,80}\)"
)
_MARK = rf"\[(?!0){_SOURCE}(?: ?[,，;–-] ?{_SOURCE}){{0,7}}\]|\[\^[\w-]{{1,20}}\]|{_SET_OFF}"
_OF_FRAMEWORKS = r"\[[\da-f]{24}\]\((?:CITE|QUOTE)\)|\[Data: [^\[\]\n]{1,120}\)\]"
"""FastGPT's marks, and GraphRAG's."""
_MARKS = re.compile(
    rf"(?:{_MARK}|{_OF_FRAMEWORKS})+|【(?:[\d, ，]{{1,20}}|[^【】†\n]{{0,20}}†[^【】\n]{{0,80}})】", re.IGNORECASE
)
_LABELLED = re.compile(r"[a-z^【]", re.IGNORECASE)
# Brackets hold an index after a short name or an identifier, and a list after an operator or a word such as "is".
_CODE_BEFORE = re.compile(
    r"""(?: (?<![\w'’])(?:[a-z]|arr|array|args|argv|dp|lst|list|nums|row|xs) | _[A-Za-z\d]{1,20} | \[\w{1,20}\]
          | \(\) | [=∈`\[][ ]? | (?:\bis|[是为]):?[ ]?\** )\Z""",
    re.VERBOSE,
)
_LIST_BEFORE = re.compile(r"\b(?:returns?|prints?|list|array|interval):? ?\**\Z")
"""These also end ordinary sentences, so what follows is a list only if it has several items."""
_CODE_AFTER = re.compile(r" ?[=`]|\]")
_LETTER = re.compile(r"[^\W_]")


def without_citations(text: str, fill: str = " ") -> str:
    """The text with spaces in place of marks such as `[1]`, `[2, 3]`, `[^1]`, `[doc2]` and `【3†source】`.

    Offsets stay, unless `fill` is empty. Indexing such as `a[1]` is kept, and so is a list that is the whole text.
    """
    if not any(bracket in text for bracket in "[【(<"):
        return text
    says_more = _LETTER.search(_MARKS.sub("", text)) is not None

    def blank(marks: re.Match[str]) -> str:
        start, end = marks.span()
        before = (text, max(0, start - 24), start)
        is_list = "," in marks[0] and _LIST_BEFORE.search(*before)
        is_code = is_list or _CODE_BEFORE.search(*before) or _CODE_AFTER.match(text, end)
        return fill * (end - start) if _LABELLED.search(marks[0]) or (says_more and not is_code) else marks[0]

    return _MARKS.sub(blank, text)
