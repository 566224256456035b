"""From an answer and its context to the measurements that each claim is scored on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from guard.checks.hallucination.claims import Claim, find_claims
from guard.checks.hallucination.conversation import Conversation
from guard.checks.hallucination.evidence import Evidence, Reader
from guard.checks.hallucination.figures import SURELY_DERIVED
from guard.checks.hallucination.index import LANGUAGE_SAMPLE
from guard.checks.hallucination.words import STEMMED, han_share, words
from guard.core.case import Case
from guard.core.memo import Memo
from guard.core.protocols import Grounding, Models, Nli
from guard.core.work import off_loop
from guard.text.language import language
from guard.text.polarity import after_yes_or_no

_MOST_EMBEDDED = 4000
_EARLIER_CLAIMS = 4
_UNRELATED = 0.2
_POOR_MATCH = 0.4
_NEARLY_AS_CLOSE = 0.15


@dataclass
class Examined:
    claim: Claim
    evidence: Evidence
    language: str
    passage: str = ""
    """The piece of context that decides it."""
    document: int = 0
    nli: Nli | None = None

    @property
    def across(self) -> bool:
        """Whether its passages are in another language, so that words cannot be compared."""
        return bool(self.evidence.features["across"])

    @property
    def mismatched(self) -> bool:
        """Whether a value is plainly not the context's, whatever any model says."""
        return self.evidence.form != "no" and any(one.standing == "mismatched" for one in self.evidence.figures)

    @property
    def nli_can_tell(self) -> bool:
        """It adds nothing on a copy, and cannot do sums."""
        features = self.evidence.features
        worked_out = features.get("derived_figure") and features.get("luck", 0) < SURELY_DERIVED
        settled = features.get("copied") or (worked_out and not features.get("novel_figure"))
        return self.language not in STEMMED or not settled or self.evidence.form != "statement"

    @property
    def as_grounding(self) -> Grounding:
        """A grounder says only whether a claim holds, so a no is put to it as a denial."""
        denial = "It is not true that " * (self.evidence.form == "no")
        return Grounding(self.evidence.surroundings, denial + self.evidence.hypothesis)

    @property
    def contradicted(self) -> bool:
        """Whether the context says otherwise. NLI also says so of passages on another subject, which do not count."""
        features = self.evidence.features
        related = features.get("shared", 1) >= 0.25 or features.get("rival_figure")
        denied = related and self.nli and self.nli.contradiction > 0.5 and not features["flag_null"]
        changed = features.get("changed_figure") and features.get("shared", 0) >= 0.5
        return bool(denied or changed or self.mismatched or features["flag_conflict"])


@dataclass(frozen=True)
class Reading:
    claims: list[Examined]
    complete: bool
    """False if a context in another language was too long to search to its end."""


async def reader_for(case: Case, documents: list[str], memo: Memo) -> Reader:
    return await memo.once("reader", lambda: off_loop(lambda: Reader(documents, Conversation.of(case, documents))))


async def read(case: Case, documents: list[str], models: Models, memo: Memo | None = None) -> Reading:
    """Find the claims and their passages: by words, or by embeddings where the languages differ."""
    if not (found := await find_claims(case.answer, models)):
        return Reading([], complete=True)
    reader = await reader_for(case, documents, memo or Memo())
    claims, foreign = await off_loop(_by_words, found, reader, case)
    complete = await _by_meaning(claims, foreign, reader, models) if foreign else True
    for claim in claims:
        best = claim.evidence.places[0]
        claim.passage, claim.document = reader.index.quote([best]), reader.index.documents[best]
    return Reading(claims, complete)


def _by_words(found: list[Claim], reader: Reader, case: Case) -> tuple[list[Examined], dict[int, frozenset[int]]]:
    """Also, for each claim that may rest on passages in another language, where those passages are."""
    spoken = language(case.answer[:LANGUAGE_SAMPLE])
    claims, foreign = [], {}
    found = [*_opening(found[0], reader), *found]
    for at, claim in enumerate(found):
        form = reader.form(claim.text, is_first=claim.start == found[0].start)
        query = reader.query(claim.text, form)
        if (own := language(query)) in STEMMED:  # which is also what a few words of any language pass for
            own = spoken if spoken not in STEMMED else "zh" if han_share(words(query)) > 0.3 else "en"
        evidence = reader.by_words(claim.text, form, _before(found, at))
        others = reader.not_in(own)
        if others and (evidence.places[0] in others or evidence.features.get("outside_premise", 0) > _POOR_MATCH):
            foreign[at] = others
        claims.append(Examined(claim, evidence, own))
    return claims, foreign


def _opening(first: Claim, reader: Reader) -> list[Claim]:
    """The yes of "Yes, that's fine" is a claim of its own, where the rest is too short to repeat what it affirms."""
    word = first.text.removesuffix(after_yes_or_no(first.text))
    is_own = word and reader.form(first.text, is_first=True) == "short" and reader.form(word, is_first=True) != "short"
    return [first._replace(text=word, end=first.start + len(word), checkable=1.0)] if is_own else []


def _before(claims: list[Claim], at: int) -> tuple[str, ...]:
    return tuple(claim.text for claim in claims[max(0, at - _EARLIER_CLAIMS) : at])


async def _by_meaning(
    claims: list[Examined], foreign: dict[int, frozenset[int]], reader: Reader, models: Models
) -> bool:
    """Read again each claim whose closest passage is in another language. False if there were too many to search."""
    abroad = sorted(frozenset().union(*set(foreign.values())))
    places = sorted({*abroad[:_MOST_EMBEDDED], *(place for at in foreign for place in claims[at].evidence.places)})
    closeness = np.ones((len(foreign), 1), np.float32)
    if len(places) > 1:
        texts = await off_loop(lambda: [reader.index.quote([place]) for place in places])
        queries = [reader.query(claims[at].claim.text, claims[at].evidence.form) for at in foreign]
        vectors = await models.embed([*queries, *texts])
        closeness = await off_loop(np.inner, vectors[: len(foreign)], vectors[len(foreign) :])

    def reread() -> None:
        found = [claim.claim for claim in claims]
        for at, row in zip(foreign, closeness, strict=True):
            best = [places[i] for i in np.argsort(-row)[:3] if row[i] > row.max() - _NEARLY_AS_CLOSE]
            if best[0] in foreign[at]:
                evidence = reader.read(found[at].text, claims[at].evidence.form, _before(found, at), best)
                claims[at] = replace(claims[at], evidence=evidence)

    await off_loop(reread)
    return len(abroad) <= _MOST_EMBEDDED


def unrelated(claims: Sequence[Examined]) -> bool:
    return all(claim.evidence.features.get("shared", 1) < _UNRELATED for claim in claims)


async def infer(claims: Sequence[Examined], models: Models) -> None:
    """Add NLI's view of each claim. A no is borne out where the context contradicts the question."""
    pairs = list(dict.fromkeys((claim.evidence.premise, claim.evidence.hypothesis) for claim in claims))
    results = dict(zip(pairs, await models.nli(pairs), strict=True)) if pairs else {}
    for claim in claims:
        nli = results[claim.evidence.premise, claim.evidence.hypothesis]
        claim.nli = Nli(*nli[::-1]) if claim.evidence.form == "no" else nli
