"""From the signals on an answer's statements to its consistency. models/confidence/train.py fits the weights."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

Floats = NDArray[np.float64]

SIGNALS = (
    "base",  # always 1
    "lead",  # the statement is the one that responds to the question
    "room",  # the sample's length as a share of the answer's, up to 1
    # For the statement:
    "entailed",
    "found",  # how much of it is in the sample
    "echoed",  # how much of the sample's statement on the same matter is in the answer
    "either",  # for the lead, the greater of those two, since one reply may just be fuller than the other
    "overlap",
    "specifics_found",
    # Against it. A signal that ends in `near` grows as the two statements are more alike in the rest.
    "contradicted",
    "contradicted_near",
    "contradicted_lead",
    "other_name_near",
    "other_name_lead",
    "other_name_code",  # another package, function or flag, where there is no sentence for a model to read
    "other_value_near",
    "other_value_lead",
    "other_term_near",
    "other_term_lead",
    "moved_value_near",  # the sample has another value there, if only one that the answer gives elsewhere
    "negation_near",
    "names_missing",
    "values_missing",
    "opposite",  # yes against no
    "denied",  # the sample's response is negative, and the lead is not
)
_TINY = 1e-6


@dataclass(frozen=True)
class Evidence:
    """The first axis is the statements of one answer or, in training, of many. The second is the samples."""

    signals: Floats
    """The last axis follows `SIGNALS`."""
    exact: Floats
    """1 or 0 where a parser settles whether the sample agrees, and otherwise NaN."""
    unity: Floats
    """For each two samples, how far they put the same thing in the statement's place."""
    claim: Floats
    """The probability that the statement is a claim, and not courtesy or a question."""
    working: NDArray[np.bool_]
    declining: Floats
    """For each answer, the probability that it says somewhere that it does not know."""
    refusing: Floats
    """The same for refusing on principle, for which many reasons would do."""
    starts: NDArray[np.int_]
    """Where each answer's statements begin."""

    def signal(self, name: str) -> Floats:
        return self.signals[..., SIGNALS.index(name)]


@dataclass(frozen=True)
class Weighed:
    backing: Floats
    """How far each sample backs each statement."""
    against: Floats
    """How far each sample, with another beside it, contradicts each statement."""
    dispute: Floats
    """One value a statement."""
    agreement: Floats
    """For each answer, how much of it each sample backs."""
    consistency: Floats
    """One value an answer."""


class Weights(BaseModel):
    backs: dict[str, float]
    """What each signal of wording counts for, in how far a sample backs a statement."""
    entailed: float
    """How much of what the wording leaves unbacked is made up by entailment."""
    conflicts: dict[str, float]
    """The log odds, by signal, that a sample contradicts a statement."""
    veto: float
    """The share of its backing that a sample takes away by contradicting."""
    detail: float
    """What any other statement counts for, beside the one that responds to the question."""
    working: float
    """What a step of working counts for beside a detail, since many ways lead to one result."""
    brevity: float
    """How steeply details cease to count against a sample that is too short to hold them."""
    best: float
    """How far a detail is judged by the sample that backs it best, since few samples will mention it."""
    backer: float
    silent: float
    """How many samples against a statement are outweighed by one that backs it, and by one that is silent."""
    sharpness: float
    """How quickly a dispute goes from nothing to everything as the samples against a statement gain the upper hand."""
    disputed: float
    """The share of its consistency that an answer keeps when one statement is disputed."""
    open_floor: float
    """The consistency of an answer to an open request that no sample backs or contradicts."""
    hedge: float
    """The share of its consistency that an answer loses by saying that it does not know, or by stating nothing."""

    def weigh(self, evidence: Evidence, openness: Floats) -> Weighed:
        """`openness` is the probability that each request has many right answers.

        It excuses samples that scatter. Samples that unite against a statement count whatever the request is.
        """
        starts = evidence.starts
        backing, conflict = self._stances(evidence)
        part = np.where(evidence.working, self.working, 1.0)
        against = np.minimum(conflict, (evidence.unity * conflict[:, None, :]).max(axis=2))
        dispute = part * _decided(evidence.claim) * self._dispute(against, backing * (1 - conflict))
        agreement = self._agreement(evidence, backing, part * evidence.claim)

        openness, says_nothing = _decided(openness), _decided(1 - np.maximum.reduceat(evidence.claim, starts))
        floor = self.open_floor * np.max([openness, says_nothing, _decided(evidence.refusing)], axis=0)
        backed, worst = agreement.mean(axis=1), np.maximum.reduceat(dispute, starts)
        consistency = (1 - worst) * (floor + (1 - floor) * backed) + worst * self.disputed * backed
        consistency *= 1 - self.hedge * np.maximum(_decided(evidence.declining), says_nothing * (1 - openness))
        return Weighed(backing, against, dispute, agreement, consistency)

    def _stances(self, evidence: Evidence) -> tuple[Floats, Floats]:
        """How far each sample backs each statement, and the probability that it contradicts it."""
        shares = _vector(self.backs)
        worded = evidence.signals @ shares / shares.sum()
        conflict = (1 + np.tanh(evidence.signals @ _vector(self.conflicts) / 2)) / 2
        backing = (1 - self.veto * conflict) * (worded + (1 - worded) * self.entailed * evidence.signal("entailed"))
        settled = ~np.isnan(evidence.exact)
        return np.where(settled, evidence.exact, backing), np.where(settled, 1 - evidence.exact, conflict)

    def _dispute(self, against: Floats, backing: Floats) -> Floats:
        opposed, backed = against.sum(axis=1), backing.sum(axis=1)
        silent = against.shape[1] - opposed - backed
        odds: Floats = (opposed / (self.backer * backed + self.silent * silent + _TINY)) ** self.sharpness
        return odds / (1 + odds)

    def _agreement(self, evidence: Evidence, backing: Floats, counts: Floats) -> Floats:
        is_detail = evidence.signal("lead") == 0
        as_detail = self.detail * counts[:, None] * evidence.signal("room") ** self.brevity
        share = np.where(is_detail, as_detail, evidence.claim[:, None] + _TINY)
        lifted = backing + self.best * is_detail * (backing.max(axis=1, keepdims=True) - backing)
        return np.add.reduceat(share * lifted, evidence.starts) / np.add.reduceat(share, evidence.starts)


def _decided(probability: Floats) -> Floats:
    """A slight chance counts as none, so that it does not blur the scores of answers that it has nothing to do with."""
    return np.clip((probability - 0.3) / 0.4, 0, 1)


def _vector(weights: dict[str, float]) -> Floats:
    return np.array([weights.get(name, 0.0) for name in SIGNALS])


@cache
def shipped() -> Weights:
    return Weights.model_validate_json(files(__package__).joinpath("weights.json").read_bytes())
