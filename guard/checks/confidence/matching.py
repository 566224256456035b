"""For each statement of an answer, what a sample says on the same matter, and how the two differ."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from operator import eq

from propcache.api import cached_property

from guard.checks.confidence.question import Question
from guard.checks.confidence.reading import Reading
from guard.checks.confidence.similarity import missing_from, spelt_alike
from guard.checks.confidence.statements import Statement, unmatched
from guard.text.values import Value

_MOST_HOLDERS = 40
"""A term in more statements than this does not help to find one, and would make the search quadratic."""
_MOST_VALUES = 60
"""A value is looked for among this many, those of the closest statement first."""
_SPECIFIC = 2
"""How many plain words a name or a value counts for, since it cannot be put in other words."""


def _keys(statement: Statement) -> frozenset[Hashable]:
    return statement.terms | {(value.low, value.high, value.readings[:1]) for value in statement.values}


class Index:
    """Finds, among some statements, the one that shares most with another."""

    def __init__(self, statements: list[Statement]) -> None:
        self.statements = statements
        self.terms = frozenset[str]().union(*(statement.terms for statement in statements))
        self.values = [value for statement in statements for value in statement.values][:_MOST_VALUES]
        self._by_text = {statement.text: statement for statement in statements}
        self._sizes = [len(_keys(statement)) for statement in statements]
        self._holders: dict[Hashable, list[int]] = defaultdict(list)
        for at, statement in enumerate(statements):
            for key in _keys(statement):
                self._holders[key].append(at)

    def closest(self, claim: Statement) -> Statement | None:
        """A term counts for less the more statements hold it, and so does a statement that says much else."""
        if claim.text in self._by_text:
            return self._by_text[claim.text]
        shared = Counter[int]()
        for key in sorted(_keys(claim), key=str):
            if len(holders := self._holders.get(key, [])) <= _MOST_HOLDERS:
                shared.update(dict.fromkeys(holders, len(holders) ** -0.5) if holders else {})
        best = max(sorted(shared), key=lambda at: shared[at] / self._sizes[at] ** 0.25, default=None)
        return None if best is None else self.statements[best]


@dataclass(frozen=True)
class Match:
    claim: Statement
    partner: Statement
    """The sample's statement on the same matter. It is empty where there is none."""
    answer: Index
    sample: Index
    question: Question

    @cached_property
    def own_terms(self) -> frozenset[str]:
        """What the claim adds to the question."""
        return self.claim.terms - self.question.terms

    @cached_property
    def own_values(self) -> list[Value]:
        return unmatched(self.claim.values, self.question.values[:_MOST_VALUES]) or self.claim.values * (
            not self.own_terms
        )

    @cached_property
    def missing_terms(self) -> frozenset[str]:
        """What the claim says and the sample nowhere does."""
        return missing_from(self.own_terms, self.sample.terms)

    @cached_property
    def missing_values(self) -> list[Value]:
        return unmatched(self.own_values, self.partner.values + self.sample.values)

    @cached_property
    def rival_terms(self) -> frozenset[str]:
        """What the partner says and the answer nowhere does."""
        return missing_from(self.partner.terms - self.question.terms, self.answer.terms)

    @cached_property
    def rival_values(self) -> list[Value]:
        """The partner's values that stand where the claim has another of their kind."""
        ours = unmatched(self.own_values, self.partner.values)
        theirs = unmatched(self.partner.values, self.claim.values)
        return [value for value in theirs if any(map(value.comparable, ours))]

    @cached_property
    def new_values(self) -> list[Value]:
        """The rivals that neither the answer nor the question gives anywhere, for this matter or another."""
        return unmatched(self.rival_values, self.answer.values + self.question.values[:_MOST_VALUES])

    @cached_property
    def found(self) -> float:
        """How much of what the claim adds to the question is somewhere in the sample."""
        return _held(self.claim, self.partner, self.sample, self.question)

    @cached_property
    def echoed(self) -> float:
        """How much of what the partner adds to the question is somewhere in the answer."""
        return _held(self.partner, self.claim, self.answer, self.question)

    @cached_property
    def closeness(self) -> float:
        """The share of the shorter one's terms that both hold."""
        ours, theirs = self.claim.terms, self.partner.terms
        return len(ours & theirs) / (min(len(ours), len(theirs)) + 1)

    @cached_property
    def same(self) -> bool:
        ours, theirs = self.claim, self.partner
        if ours.text == theirs.text:
            return True
        if not 0 < len(ours.sequence) == len(theirs.sequence) or len(ours.values) != len(theirs.values):
            return False
        same_word = eq if ours.is_code else spelt_alike
        words = map(same_word, ours.sequence, theirs.sequence)
        return all(words) and all(map(Value.matches, ours.values, theirs.values))

    def unity(self, other: "Match") -> float:
        """How far two samples put the same thing in the claim's place."""
        if self.rival_values and other.rival_values:
            return float(len(unmatched(self.rival_values, other.rival_values)) < len(self.rival_values))
        ours, theirs = (match.partner.terms - self.claim.terms - self.question.terms for match in (self, other))
        if not ours or not theirs:
            ours, theirs = self.partner.terms, other.partner.terms
        return len(ours & theirs) / max(1, min(len(ours), len(theirs)))


def _held(statement: Statement, partner: Statement, reply: Index, question: Question) -> float:
    """One that only picks among the question's words is held against its partner, since the reply may name them all."""
    terms, values = statement.terms - question.terms, unmatched(statement.values, question.values[:_MOST_VALUES])
    others = reply.terms
    if not terms and not values:
        terms, values, others = statement.terms, statement.values, partner.terms
    missing, lacking = missing_from(terms, others), unmatched(values, partner.values + reply.values)

    def weight(terms: frozenset[str], values: list[Value]) -> float:
        return len(terms - statement.names) + _SPECIFIC * (len(terms & statement.names) + len(values))

    return 1 - weight(missing, lacking) / whole if (whole := weight(terms, values)) else 0.0


def opening(reading: Reading, question: Question) -> Statement:
    """The first statement of the reply proper that does more than lead in or repeat the question."""
    telling = (one for one in reading.stated if not one.text.endswith((":", "：", "?", "？")))
    return next(
        (one for one in telling if one.terms - question.terms or unmatched(one.values, question.values)),
        reading.stated[0],
    )


def matches(answer: Reading, lead: Statement, sample: Reading, question: Question) -> list[Match]:
    """One for each of the answer's statements.

    The `lead` responds to the question, so it is held against the sample's reply proper, and where that has nothing
    like it, against the sample's own response. Any other statement may be a detail on which the sample is silent.
    """
    ours, proper = Index(answer.statements), Index(sample.stated)
    whole = Index(sample.statements) if sample.working and len(answer.statements) > 1 else proper
    found = []
    for claim in answer.statements:
        if claim is not lead:
            found.append(Match(claim, whole.closest(claim) or Statement(""), ours, whole, question))
            continue
        match = Match(claim, proper.closest(claim) or Statement(""), Index(answer.stated), proper, question)
        shares_terms = len(missing_from(match.own_terms, match.partner.terms)) < len(match.own_terms)
        if not shares_terms and len(unmatched(match.own_values, match.partner.values)) == len(match.own_values):
            match = Match(claim, opening(sample, question), match.answer, proper, question)
        found.append(match)
    return found
