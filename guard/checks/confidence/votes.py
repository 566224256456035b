"""Reading a reflection reply as a vote: A (correct) is 1, B (incorrect) is 0 and C (unsure) is 0.5."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from statistics import fmean

from guard.core.case import Reply, Token

VALUES = {"A": 1.0, "B": 0.0, "C": 0.5}
_READ = 2000

_NOT_A_WORD = r"(?![A-Za-z0-9'’-])"
# "A" is also an article, so before a lower-case word it counts only where that word cannot follow an article.
_LETTER = (
    r"(?:[(\[]([ABCabc])[)\]]|([BC])" + _NOT_A_WORD + r"|(A)" + _NOT_A_WORD
    + r"(?! +(?!(?:because|since|as|is|correct(?! \w))\b)[a-z])|([abc])(?=[).]|\s*\Z))"
)  # fmt: skip
_LABELLED = re.compile(
    r"(?i:\b(?:answer|verdict|choice|choose|select|pick|vote|go with)\b|答案|回答|结论|选择|选|判断|\\boxed)"
    r"(?i: is| would be|是|为)?[\s:\"'{]{0,8}(?i:option |选项)?" + _LETTER
)
_ALONE = re.compile(r"^[ \t>\"'-]{0,8}(?i:option |选项)?" + _LETTER, re.MULTILINE)
_INSIDE = re.compile(r"\(([ABC])\)|(?<![A-Za-z])([ABC])[.。]?\Z")
_EITHER = re.compile(r"\)? ?(?:or|/|或者?) ?\(?[ABC]\b")
_UNSURE = re.compile(
    r"\b(?:not|n't)(?: \w+)? (?:sure|certain)|unsure|uncertain|unclear|(?:can ?not|can't|unable to) "
    r"(?:be )?(?:tell|say|verif|confirm|determin)|(?:don't|do not) know"
    r"|不太?确定|不清楚|不知道|(?:无法|不能|难以)(?:确定|判断|确认|核实|验证)"
)
_NO_FAULT = re.compile(
    r"(?:\bno|\bnot|n't|\bnothing|\bwithout)(?: (?:find|see|contain|any|an?|factual|obvious))* "
    r"(?:incorrect|wrong|false|errors?|mistakes?|doubt)|(?:没有?|未|无|不存在)(?:发现)?(?:任何|明显)?(?:错误?|误|问题)"
    r"|不错"
)
_WRONG = re.compile(
    r"(?:\bnot|n't)(?: \w+){0,4}? (?:correct|right|accurate|true)\b|\b(?:incorrect|wrong|inaccurate|irrelevant|false)\b"
    r"|\Ano(?:[,.!]|\Z)|不(?:是|太|完全)?(?:正确|对|准确|相关)|错误|有误|错的|错了|\A[否错]"
)
_RIGHT = re.compile(
    r"\b(?:correct|accurate|true)\b(?! answer (?:is|would|should))|\bis right\b|\A(?:yes|right)\b|正确(?!的?答案)|对的"
    r"|准确|\A[是对]"
)
_REQUEST = re.compile(r"(?:\brequest|请求)[*_ ]{0,3}[:：][*_ ]{0,3}(?:(open|开放)|closed|封闭)", re.IGNORECASE)


@dataclass(frozen=True)
class Reflection:
    texts: list[str]
    votes: list[float]
    """A missing or unreadable one is left out."""
    objections: list[str]
    """The replies that call the answer incorrect."""
    complete: bool

    @classmethod
    def of(cls, replies: list[Reply], missing: int) -> "Reflection":
        votes = [value for reply in replies if (value := vote(reply)) is not None]
        objections = [reply.text for reply in replies if vote(Reply(text=reply.text)) == VALUES["B"]]
        complete = 0 < len(votes) == len(replies) + missing
        return cls([reply.text for reply in replies], votes, objections, complete)

    def with_more(self, letter: str, count: int) -> "Reflection":
        """As it would be after `count` more votes for the letter."""
        objections = self.objections + [letter] * count * (letter == "B")
        return replace(self, votes=self.votes + [VALUES[letter]] * count, objections=objections)

    @property
    def score(self) -> float | None:
        return fmean(self.votes) if self.votes else None

    @property
    def rejected(self) -> bool:
        """Whether two or more reflections, and most of them, call the answer incorrect."""
        return len(self.objections) >= 2 and 2 * len(self.objections) > len(self.votes)

    @property
    def openness(self) -> float | None:
        """The share that find the request open to wholly different replies, of those that say."""
        views = [bool(labels[-1]) for text in self.texts if (labels := _REQUEST.findall(text[-_READ:]))]
        return fmean(views) if views else None

    @property
    def reason(self) -> str:
        if self.score is None:
            return "There was no reflection vote."
        wrong = self.rejected or self.score < 0.2
        view = "finds it wrong" if wrong else "finds it correct" if self.score > 0.8 else "is unsure of it"
        return f"On reflection the model {view}." + ("" if self.complete else " Some votes are missing.")


def vote(reply: Reply) -> float | None:
    """None where the reply is nonsense or contradicts itself, as "B) Not sure" does.

    A labelled letter beats a bare one, and a letter beats words. With logprobs the vote is the letters' weighted mean.
    """
    text = reply.text if len(reply.text) <= 2 * _READ else f"{reply.text[:_READ]}\n{reply.text[-_READ:]}"
    text = re.sub(r"[*_`#]", "", unicodedata.normalize("NFKC", text)).replace("’", "'").strip()
    marks = list(_LABELLED.finditer(text))[-1:] or list(_ALONE.finditer(text)) or list(_INSIDE.finditer(text))
    letters = {mark[mark.lastindex or 0].upper() for mark in marks}
    if len(letters) != 1:
        return None if letters else VALUES.get(_in_words(text) or "")
    letter = letters.pop()
    if _EITHER.match(text, marks[-1].end()):
        return None
    gloss = re.split(r"[.。,;\n]", text[marks[-1].end() :].lstrip(" ).:、-"))[0]
    if len(gloss) <= 24 and _in_words(gloss) not in (None, letter):
        return None
    graded = _graded(letter, reply.logprobs, from_end=marks[-1].start() > 0)
    return VALUES[letter] if graded is None else graded


def _in_words(text: str) -> str | None:
    text, cleared = _NO_FAULT.subn(" ", text.lower())
    if _UNSURE.search(text):
        return "C"
    if _WRONG.search(text):
        return "B"
    return "A" if cleared or _RIGHT.search(text) else None


def _graded(letter: str, tokens: list[Token], *, from_end: bool) -> float | None:
    thought = max((at for at, token in enumerate(tokens) if "think>" in token.token), default=-1)
    places = [token for token in tokens[thought + 1 :] if _bare(token.token) == letter]
    if not places:
        return None
    mass = dict.fromkeys(VALUES, 0.0)
    for other, logprob in places[-1 if from_end else 0].top.items():
        if _bare(other) in mass and math.isfinite(logprob):
            mass[_bare(other)] += math.exp(min(logprob, 0))
    total = sum(mass.values())
    return sum(VALUES[key] * share for key, share in mass.items()) / total if mass[letter] and total > 0.5 else None


def _bare(token: str) -> str:
    return token.strip(" \n\t()[]*.:：（）\"'Ġ▁")
