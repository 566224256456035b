"""What the context has to say about each claim, as far as its words and values can tell."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby, pairwise
from typing import Literal

from guard.checks.hallucination.conversation import Conversation
from guard.checks.hallucination.fields import FLAGS, Fields
from guard.checks.hallucination.figures import SURELY_DERIVED, Figure, Sources, among, figures, respelled
from guard.checks.hallucination.index import Index, Passage
from guard.checks.hallucination.words import NEGATORS, STEMMED, han_share, is_figure, keys, names, size, words
from guard.text.polarity import after_yes_or_no, as_statement, says_yes
from guard.text.values import Value, values, without_values

_MOST_PASSAGES = 3
_MOST_SHORT_PASSAGES = 6
_PREMISE_WORDS = 48
_SHORT_ANSWER = 3
"""A reply of no more words than this means nothing without the question."""
_BARE_YES_BYTES = 24
_MOST_OTHER_VALUES = 200
_SMALL_COUNT = 10

Form = Literal["statement", "short", "yes", "no"]
"""A `yes` or a `no` is judged as what the question asks about, and a `short` answer after the question."""


@dataclass(frozen=True)
class Evidence:
    features: dict[str, float]
    novel: list[str]
    """The claim's words that are nowhere in the context or the conversation."""
    novel_names: list[str]
    figures: list[Figure]
    places: list[int]
    """The passages that it was held against. The first decides."""
    form: Form
    premise: str
    hypothesis: str
    surroundings: str
    """A longer stretch of the passages that bear on it, for a reader that is stronger than NLI."""


class Reader:
    """Gathers evidence from one context."""

    def __init__(self, documents: Sequence[str], conversation: Conversation) -> None:
        self.index = Index(documents)
        self._fields = Fields(self.index)
        self._question = conversation.question
        self._asserted = as_statement(conversation.question) or ""
        self._told = Index([conversation.statements]) if conversation.statements else None
        self._mentioned = keys(words(conversation.mentioned))
        self._mentioned_values = values(conversation.mentioned)[-_MOST_OTHER_VALUES:]
        self._read: dict[tuple[str, Form, tuple[str, ...]], Evidence] = {}
        self.not_in = cache(partial(_not_in, self.index))

    def form(self, claim: str, is_first: bool) -> Form:
        if not is_first or not self._question:
            return "statement"
        yes = says_yes(claim) if self._asserted else None
        adds = set(words(after_yes_or_no(claim))) - set(words(self._question)) - NEGATORS
        is_bare = not adds or (not claim.isascii() and size(list(adds)) <= 1)
        if yes is not None and is_bare and len(claim.encode()) <= _BARE_YES_BYTES:
            return "yes" if yes else "no"
        return "short" if size(words(claim)) <= _SHORT_ANSWER and len(claim.split()) <= _SHORT_ANSWER else "statement"

    def query(self, claim: str, form: Form) -> str:
        return claim if form == "statement" else f"{self._question} {claim}" if form == "short" else self._question

    def by_words(self, claim: str, form: Form, before: tuple[str, ...]) -> Evidence:
        """An answer that streams is gone over several times as it grows, and each claim is read only once."""
        if (claim, form, before) not in self._read:
            self._read[claim, form, before] = self.read(claim, form, before)
        return self._read[claim, form, before]

    def read(self, claim: str, form: Form, before: Sequence[str] = (), places: list[int] | None = None) -> Evidence:
        """`before` are the earlier claims. `places` are the passages to use, where words cannot find them."""
        index = self.index
        if form in ("yes", "no"):
            claim = self._asserted
        whole = words(claim)
        wanted = words(self._question) if form == "short" else whole
        found = index.search(
            keys(wanted + whole), self._mentioned, _MOST_SHORT_PASSAGES, keys(words(" ".join(before[-1:])))
        )
        if across := places is not None:
            chosen = places or []
        else:
            chosen = self._without_other_rows(self._fitting(found.places), claim)
        quoted = index.quote(chosen)
        others = [value for at in found.relevant for value in index.passages[at].values][:_MOST_OTHER_VALUES]
        told = self._mentioned_values if form not in ("yes", "no") else []
        held = figures(claim, Sources(quoted, others, found.known, told, values(" ".join(before))))
        said = words(without_values(claim, [figure.value for figure in held]))
        features = self._of_figures(held, chosen[0], negated=not NEGATORS.isdisjoint(said))
        unknown = set(said) - found.known - set(index.words_at(chosen)) - self._mentioned
        novel = [word for word in dict.fromkeys(said) if word in unknown and word.isalpha() and word not in NEGATORS]
        if not across and form != "no":
            features |= self._of_words(claim, said, chosen, unknown)
            if features.get("corrects_user"):  # but for the value that it denies, it may be the passage's own words
                is_copy = features["shared"] == 1 and all(one.standing in ("told", "quoted") for one in held)
                features |= {"negation": 0.0, "negator_added": 0.0, "copied": float(is_copy)}
        elif form == "no":
            features = {}
        if novel and not held and not across and index.size <= _PREMISE_WORDS:
            chosen = [*chosen, *(at for at in range(len(index.passages)) if at not in chosen)]
            quoted = index.quote(chosen)
        flags, flagged_at = self._fields.flags(claim, chosen[0]) if form != "no" else (Counter[str](), None)
        features |= {kind: math.log1p(flags[kind]) for kind in FLAGS}
        if flagged_at is not None:
            chosen = [flagged_at, *(at for at in chosen if at != flagged_at)]
        own = "" if features.get("rival_figure") else self._users_statement(claim, chosen)
        features |= {"users_statement": float(bool(own)), "across": float(across), form: 1.0}
        hypothesis = self.query(respelled(claim, held, quoted), "short" if form == "short" else "statement")
        unnamed = sorted(names(claim) & unknown)
        if across:
            novel, unnamed = [], []
        premise, surroundings = (f"{index.quote(at)} {own}".strip() for at in (chosen, {*chosen, *found.relevant[:8]}))
        return Evidence(features, novel, unnamed, held, chosen, form, premise, hypothesis, surroundings)

    def _fitting(self, found: list[int]) -> list[int]:
        """As many of the passages as make a short premise. NLI costs by the word, and reads long premises worse."""
        places: list[int] = []
        room = _PREMISE_WORDS + 0.0
        for rank, place in enumerate(found):
            length = size(self.index.passages[place].words)
            if not places or length <= (room if rank < _MOST_PASSAGES else room - _PREMISE_WORDS / 2):
                places.append(place)
                room -= length
        return places

    def _without_other_rows(self, places: list[int], claim: str) -> list[int]:
        """A value belongs to its row. Where the best passage has another, one that adds only the value is left out."""
        ours, best = values(claim), self.index.passages[places[0]]
        if not any(_rivals(value, best.values, ours) for value in ours):
            return places
        missing = set(words(without_values(claim, ours))) - set(self.index.words_at(places[:1]))
        return [places[0], *(at for at in places[1:] if not missing.isdisjoint(self.index.words_at([at])))]

    def _users_statement(self, claim: str, places: list[int]) -> str:
        """The user's sentence that supplies what the passages lack."""
        if self._told is None:
            return ""
        missing = keys(words(claim)) - keys(self.index.words_at(places))
        statement = self._told.passages[self._told.search(missing, set()).places[0]]
        supplied = missing & keys(statement.words)
        return statement.text if len(supplied) > 1 or any(map(is_figure, supplied)) else ""

    def _of_figures(self, held: list[Figure], best: int, negated: bool) -> dict[str, float]:
        ours, theirs = [figure.value for figure in held], self.index.passages[best].values
        counts = Counter[str]()
        if any(one.standing == "derived" and not _is_count(one.value) for one in held):
            # In "three hats cost $45" the count is the claim's own factor, and not a second result.
            held = [one for one in held if one.standing != "derived" or not _is_count(one.value)]
        for figure in held:
            value, standing = figure.value, figure.standing
            is_count = _is_count(value)
            counts[f"{standing}_{'count' if is_count and standing in ('novel', 'elsewhere') else 'figure'}"] += 1
            counts["misplaced_figure"] += figure.misplaced
            rivalled = standing != "rounded" and _rivals(value, theirs, ours)
            if standing == "derived":
                counts["rival_derived"] += rivalled and figure.luck > SURELY_DERIVED
            elif negated and standing == "told":
                counts["corrects_user"] += rivalled  # as in "it did not open in 1975"
            elif rivalled:
                counts["rival_figure"] = 1
                counts["changed_figure" if standing in ("novel", "mismatched") else "moved_figure"] = (
                    standing != "quoted"
                )
        features = {name: math.log1p(count) for name, count in counts.items()}
        return features | {"luck": max((figure.luck for figure in held), default=0.0)}

    def _of_words(self, claim: str, said: list[str], places: list[int], unknown: set[str]) -> dict[str, float]:
        index, first = self.index, self.index.passages[places[0]]
        near, best = set(index.words_at(places)), set(index.words_at(places[:1]))
        plain = [word for word in said if not is_figure(word) and word not in NEGATORS]
        codes = {word for word in said if is_figure(word)} - near - self._mentioned
        whole, length = words(claim), size(plain)
        negation = not first.fields and _negation_differs(said, first.words)
        copied = len(whole) > 2 and f" {' '.join(whole)} " in f" {' '.join(first.words)} " and not negation

        def share(outside: set[str]) -> float:
            return size([word for word in plain if word not in outside]) / (length + 1)

        runs = (size(list(run)) for is_novel, run in groupby(plain, unknown.__contains__) if is_novel)
        return {
            "size": math.log1p(length),
            "shared": size([word for word in plain if word in near]) / length if length else 1.0,
            "novel_share": share(set(plain) - unknown),
            "novel_run": math.log1p(max(runs, default=0)),
            "unseen_pairs": sum(pair not in index.pairs for pair in pairwise(said)) / (len(said) + 1),
            "outside_best": share(best),
            "outside_premise": share(near),
            "scattered": math.log1p(size([word for word in plain if word not in near and word not in unknown])),
            "stray_names": math.log1p(len(names(claim) & set(plain) - near - unknown - self._mentioned)),
            "novel_codes": math.log1p(len(codes & unknown)),
            "stray_codes": math.log1p(len(codes - unknown)),
            "copied": float(copied and not (first.fields or "?" in first.text or "？" in first.text)),
            "passages": math.log(len(places)),
            "left_out": 1 - len(best.intersection(whole)) / (len(best) + 1),
            "negation": float(negation),
            "negator_added": float(not first.fields and not NEGATORS.isdisjoint(said) and NEGATORS.isdisjoint(near)),
            "swapped": float(_swapped(said, [index.passages[place].words for place in places])),
            "record": float(bool(first.fields)),
        }


def _not_in(index: Index, spoken: str) -> frozenset[int]:
    """The passages in another language. One of figures alone is in every language."""

    def differs(passage: Passage) -> bool:
        if not any(word.isalpha() for word in passage.words):
            return False
        if spoken == "zh":
            return han_share(passage.words) < 0.5
        if spoken == "en":
            return han_share(passage.words) > 0.3 or passage.language not in STEMMED
        return passage.language != spoken

    return frozenset(place for place, passage in enumerate(index.passages) if differs(passage))


def _is_count(value: Value) -> bool:
    return value.kind == "number" and value.high <= _SMALL_COUNT and value.high.denominator == 1


def _rivals(value: Value, theirs: Sequence[Value], ours: Sequence[Value]) -> bool:
    """Whether a passage lacks the value, and has one of its kind that the claim lacks."""
    rivals = (other for other in theirs if other.kind == value.kind or (other.kind == "number" and value.units))
    return not among(value, theirs) and any(not among(other, ours) for other in rivals)


def _negation_differs(ours: list[str], theirs: list[str]) -> bool:
    """Whether a word that both have is negated in only one."""

    def negated(said: list[str]) -> set[str]:
        return {word for at, negator in enumerate(said) if negator in NEGATORS for word in said[at + 1 : at + 3]}

    shared = set(ours) & set(theirs)
    return bool(negated(ours) & shared) != bool(negated(theirs) & shared)


def _swapped(said: list[str], passages: list[list[str]]) -> bool:
    """Whether a passage has the same words on both sides of a different one."""
    gaps: dict[tuple[str, str], set[str]] = {}
    for passage in passages:
        theirs = ["^", *(word for word in passage if not is_figure(word)), "$"]
        for left, middle, right in zip(theirs, theirs[1:], theirs[2:], strict=False):
            gaps.setdefault((left, right), set()).add(middle)
    ours = ["^", *(word for word in said if not is_figure(word)), "$"]
    triples = zip(ours, ours[1:], ours[2:], strict=False)
    return any(middle not in gaps.get((left, right), {middle}) for left, middle, right in triples)
