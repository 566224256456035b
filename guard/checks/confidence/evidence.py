"""The signals on each statement of an answer from each sample. weights.py turns them into a score."""

from dataclasses import dataclass
from itertools import chain, combinations

import numpy as np
from propcache.api import cached_property

from guard.checks.confidence.choices import chosen
from guard.checks.confidence.intents import Intent
from guard.checks.confidence.matching import Match, matches, opening
from guard.checks.confidence.question import Question
from guard.checks.confidence.reading import Reading, Readings
from guard.checks.confidence.similarity import Relate
from guard.checks.confidence.statements import Statement, unmatched
from guard.checks.confidence.weights import SIGNALS, Evidence
from guard.core.protocols import Nli
from guard.core.work import off_loop
from guard.text.polarity import says_yes

_WORTH_READING = 0.25
"""Two statements with less in common than this are on different matters, and no model is asked about them."""
_DOUBT = 0.3
_MOSTLY = 0.5
_BARE_TERMS = 3
"""A reply with no more terms than this means little to a model unless the question comes before it."""
_UNREAD = Nli(0, 1, 0)


@dataclass(frozen=True)
class _Cell:
    match: Match
    is_lead: bool
    is_working: bool
    pick: frozenset[str]
    """The options that the sample picks, where the answer's lead picks some too."""
    agrees: bool | None
    """The verdict where no model is needed: both give only a value, an option, a yes or a no, or the same words."""
    overlap: float
    """The share of their terms, beyond the question's, that the answer and the sample have in common."""

    @cached_property
    def other_name(self) -> bool:
        match = self.match
        return bool(match.claim.names & match.missing_terms and match.partner.names & match.rival_terms)

    @cached_property
    def evident(self) -> Nli | None:
        """What a model would say of two responses that only name different things, or of one that holds the other."""
        match = self.match
        if not self.is_lead or match.claim.negated != match.partner.negated or not match.own_terms:
            return None
        if self.other_name and not match.found:
            return Nli(0, 0, 1)
        ours, theirs = ([t for t in one.sequence if t in match.own_terms] for one in (match.claim, match.partner))
        holds = ours == theirs and not unmatched(match.claim.values, match.partner.values)
        return Nli(1, 0, 0) if holds and match.echoed >= _MOSTLY else None

    @cached_property
    def pair(self) -> tuple[str, str] | None:
        """What a model is to read: the sample's statement as the premise, and the claim as the hypothesis."""
        match = self.match
        if self.agrees is not None or self.evident or self.is_working or match.claim.is_code or match.partner.is_code:
            return None
        premise, claim = match.partner.text, match.claim.text
        if not self.is_lead:
            return (premise, claim) if match.closeness >= _WORTH_READING else None
        if min(len(match.claim.terms), len(match.partner.terms)) <= _BARE_TERMS:
            return f"{match.question.text} {premise}", f"{match.question.text} {claim}"
        return premise, claim

    def unity(self, other: "_Cell") -> float:
        if self.pick and other.pick:
            return float(self.pick == other.pick)
        if self.is_lead and _opposite(self.match) and _opposite(other.match):
            return 1.0
        return self.match.unity(other.match)

    def signals(self, nli: Nli) -> list[float]:
        match = self.match
        names, other_name = match.claim.names & match.own_terms, self.other_name
        rivals = match.rival_values or match.partner.names & match.rival_terms
        only_fuller = self.is_lead and match.found > 0 and not rivals
        found = {
            "base": 1.0,
            "lead": self.is_lead,
            "entailed": 0 if other_name else nli.entailment,  # to a model, two things of a kind are nearly the same
            "found": match.found,
            "echoed": match.echoed,
            "either": max(match.found, match.echoed) if self.is_lead else match.found,
            "names_missing": _share(len(names & match.missing_terms), len(names)),
            "specifics_found": not (match.missing_values or names & match.missing_terms) or only_fuller,
            "values_missing": bool(match.missing_values),
            "overlap": self.overlap,
            "room": min(1, _share(len(match.sample.terms), len(match.answer.terms))),
            "opposite": self.is_lead and _opposite(match),
            "denied": self.is_lead and match.partner.negated and not match.claim.negated,
            "other_name_code": other_name and match.claim.is_code,
        }
        for name, value in {
            "contradicted": nli.contradiction,
            "other_name": other_name,
            "other_value": bool(match.new_values),
            "moved_value": bool(match.rival_values),
            "other_term": bool(match.missing_terms and match.rival_terms),
            "negation": match.claim.negated != match.partner.negated,
        }.items():
            found |= {name: value, f"{name}_near": value * match.closeness, f"{name}_lead": value * self.is_lead}
        return [found[name] for name in SIGNALS]


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


def _opposite(match: Match) -> bool:
    ours, theirs = says_yes(match.claim.text), says_yes(match.partner.text)
    return None not in (ours, theirs) and ours != theirs


def _restates(statement: Statement, question: Question) -> bool:
    """Whether it is the question as a statement or a denial: the same terms in the same order."""
    shared = [term for term in statement.sequence if term in question.terms]
    if not shared or statement.values or len(statement.sequence) - len(shared) > statement.negated:
        return False
    asked = iter(Statement(question.text).sequence)
    return all(term in asked for term in shared)


def _exactly(match: Match, is_result: bool) -> bool | None:
    claim, partner = match.claim, match.partner
    if says_yes(claim.text) is not None and len(claim.terms) <= 1 and not claim.values:
        yes = says_yes(partner.text)
        if yes is None and _restates(partner, match.question):
            yes = not partner.negated
        return None if yes is None else yes == says_yes(claim.text)
    if match.own_terms and not is_result:
        return None
    ours = match.own_values or claim.values
    theirs = unmatched(partner.values, match.question.values) or partner.values
    if not any(value.comparable(other) for value in ours for other in theirs):
        return None
    return not unmatched(ours, partner.values) or (len(ours) > len(theirs) and not unmatched(theirs, ours))


def _cells(answer: Reading, lead: Statement, sample: Reading, question: Question) -> list[_Cell]:
    ours = chosen(answer, question)
    theirs = chosen(sample, question) if ours else frozenset()
    one, other = (reading.terms - question.terms for reading in (answer, sample))
    overlap, cells = _share(len(one & other), len(one | other)), []
    for at, match in enumerate(matches(answer, lead, sample, question)):
        is_lead = match.claim is lead
        agrees = True if match.same else _exactly(match, bool(answer.working)) if is_lead else None
        if is_lead and theirs:
            agrees = ours == theirs
        is_working = not is_lead and (at < len(answer.working) or bool(ours))
        cells.append(_Cell(match, is_lead, is_working, theirs if is_lead else frozenset(), agrees, overlap))
    return cells


def lead_of(answer: Reading, intent: Intent, question: Question) -> Statement:
    """The statement that responds to the question."""
    kinds = intent.sentences[len(answer.working) :]
    stated = [one for one, kind in zip(answer.stated, kinds, strict=True) if kind["claim"] > 0.5]
    return answer.stated[0] if answer.working else opening(Reading([], stated or answer.stated), question)


def _table(answer: Reading, intent: Intent, samples: list[str], read: Readings) -> list[list[_Cell]]:
    """A row for each statement of the answer, and a column for each sample."""
    question, lead = read.question, lead_of(answer, intent, read.question)
    columns = {text: _cells(answer, lead, read(text), question) for text in dict.fromkeys(samples)}
    return [list(row) for row in zip(*(columns[text] for text in samples), strict=True)]


def _evidence(table: list[list[_Cell]], intent: Intent, read: dict[tuple[str, str] | None, Nli]) -> Evidence:
    unity = np.zeros((len(table), len(table[0]), len(table[0])))
    for at, row in enumerate(table):
        for (i, one), (j, other) in combinations(enumerate(row), 2):
            unity[at, i, j] = unity[at, j, i] = 0 if one.agrees or other.agrees else one.unity(other)
    signals = [[cell.signals(read.get(cell.pair, cell.evident or _UNREAD)) for cell in row] for row in table]
    return Evidence(
        signals=np.array(signals, float),
        exact=np.array([[np.nan if cell.agrees is None else cell.agrees for cell in row] for row in table], float),
        unity=unity,
        claim=np.array(intent.claims),
        declining=np.array([intent.declining]),
        refusing=np.array([intent.refusing]),
        working=np.array([row[0].is_working for row in table]),
        starts=np.zeros(1, int),
    )


def _first_pairs(row: list[_Cell]) -> list[tuple[str, str]]:
    """The lead is read against every sample. A detail is read against the closest, unless one has it word for word."""
    if not row[0].is_lead:
        row = [max(row, key=lambda cell: (cell.agrees is True, cell.pair is not None, cell.match.closeness))]
    return [pair for cell in row if (pair := cell.pair)]


async def gather(answer: Reading, intent: Intent, samples: list[str], readings: Readings, relate: Relate) -> Evidence:
    """A dispute takes most of the samples, so the rest are read only on a detail that the closest may contradict."""
    read: dict[tuple[str, str] | None, Nli] = {}

    def plan() -> tuple[list[list[_Cell]], list[list[tuple[str, str]]]]:
        table = _table(answer, intent, samples, readings)
        return table, list(map(_first_pairs, table))

    def doubted() -> list[tuple[str, str]]:
        rows = (
            row for row, pairs in zip(table, firsts, strict=True) if any(read[p].contradiction > _DOUBT for p in pairs)
        )
        return [pair for row in rows for cell in row if (pair := cell.pair) and pair not in read]

    async def ask(pairs: list[tuple[str, str]]) -> None:
        read.update(zip(pairs, await relate(pairs, unlike_conflicts=False), strict=True))

    table, firsts = await off_loop(plan)
    await ask(list(chain.from_iterable(firsts)))
    await ask(await off_loop(doubted))
    return await off_loop(_evidence, table, intent, read)
