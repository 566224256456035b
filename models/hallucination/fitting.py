"""Fitting the network that scores a claim, and cross-validating it by source text."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits as log_loss

from guard.checks.hallucination.examine import Examined
from guard.checks.hallucination.model import Model, inputs
from models.hallucination.corpus import FOLDS, RAGTRUTH, SEED, TRAINING, Answer

RISING = [
    *("novel_figure", "novel_count", "elsewhere_figure", "elsewhere_count", "other_sign_figure", "mismatched_figure"),
    *(
        "rival_figure",
        "changed_figure",
        "moved_figure",
        "misplaced_figure",
        "rival_derived",
        "luck",
        "novel_codes",
        "stray_codes",
    ),
    *("novel_names", "stray_names", "novel_share", "novel_run", "rare_words", "rare_share", "unseen_pairs"),
    *("outside_best", "outside_premise", "scattered", "negation", "negator_added", "swapped", "unrelated"),
    *("flag_null", "flag_conflict", "flag_doubt", "checkable"),
    *("doubt", "not_entailed", "contradiction", "denial", "close_denial", "negated_denial", "rival_denial"),
    *("name_doubt", "bare_figure", "unrelated_figure", "brief_denial", "novel_doubt", "wordless_doubt"),
]
"""The inputs that can only raise the score."""
EITHER_WAY = [
    *(
        "size",
        "shared",
        "passages",
        "left_out",
        "copied",
        "record",
        "flag_agrees",
        "read",
        "users_statement",
        "corrects_user",
    ),
    *("quoted_figure", "told_figure", "derived_figure", "rounded_figure"),
    *("short", "yes", "no", "across", "chinese", "other_language"),
]
UNITS = 16
STEPS = 300
DECAY = 3e-4
SET_WEIGHTS = dict.fromkeys(RAGTRUTH, 1.0) | dict.fromkeys(TRAINING, 0.3)
SET_WEIGHTS |= {"train/citecheck_zh": 0.6, "summedits": 0.7, "examples": 3.0, "altered": 0.3}
CLAIM_WEIGHT = 5.0
OFFSETS = dict.fromkeys((*RAGTRUTH, "examples"), 0.4)
"""In log-odds: how far past an even chance an answer of the set must be to reach the threshold, since a false alarm
costs more than a miss. Each other set has its own share of false answers, so it gets a fitted offset."""
LEAST_CONTEXTS = 2


def fit(answers: Sequence[Answer]) -> Model:
    answers = [answer for answer in answers if answer.claims]
    added = {
        (word, answer.source)
        for answer in answers
        if answer.name in RAGTRUTH
        for claim, false in zip(answer.claims, answer.labels or (), strict=False)
        if not false
        for word in claim.evidence.novel
    }
    counts = Counter(word for word, _ in added)
    names = [*RISING, *EITHER_WAY, "bias"]

    def row(answer: Answer, claim: Examined) -> list[float]:
        """The inputs as if the table had not seen this answer's context, which is how new answers meet it."""
        others = {word: counts[word] - ((word, answer.source) in added) for word in claim.evidence.novel}
        found = inputs(claim, {word: count for word, count in others.items() if count >= LEAST_CONTEXTS})
        return [found[name] for name in names]

    weights, units = _network(answers, torch.tensor([row(one, claim) for one in answers for claim in one.claims]))
    common = {word: count for word, count in sorted(counts.items()) if count >= LEAST_CONTEXTS}
    return Model(weights=dict(zip(names, weights, strict=True)), units=units, common=common)


def cross_validate(fitted: Sequence[Answer], scored: Sequence[Answer]) -> list[list[float]]:
    """The scores of each answer's claims, from a model that saw no answer with its source, in any set."""
    models = [fit([answer for answer in fitted if answer.fold != fold]) for fold in range(FOLDS)]
    return [[models[answer.fold].score(claim) for claim in answer.claims] for answer in scored]


def _network(answers: Sequence[Answer], x: torch.Tensor) -> tuple[list[list[float]], list[float]]:
    """The loss is on each claim where spans say which is false, and on each answer's worst claim."""
    centre = x.mean(0)
    centre[-1] = 0
    x = x - centre
    owner = torch.tensor([at for at, answer in enumerate(answers) for _ in answer.claims])
    spanned = torch.tensor([answer.name in RAGTRUTH and answer.labels is not None for answer in answers])[owner]
    false = torch.tensor([float(it) for one in answers for it in one.labels or [0] * len(one.claims)])[spanned]
    sets = [answer.name for answer in answers]
    sizes = Counter(sets)
    share = torch.tensor([SET_WEIGHTS[name] / sizes[name] for name in sets])
    truth = torch.tensor([float(answer.hallucinated) for answer in answers])
    fixed = torch.tensor([OFFSETS.get(name, 0.0) for name in sets])
    free = torch.tensor([[float(name == one and name not in OFFSETS) for one in sizes] for name in sets])

    random = torch.Generator().manual_seed(SEED)
    weights = (0.3 * torch.randn(x.shape[1], 1 + UNITS, generator=random)).requires_grad_()
    outer = torch.full((UNITS,), 0.3, requires_grad=True)
    offsets = torch.zeros(len(sizes) + 1, requires_grad=True)
    optimiser = torch.optim.Adam([weights, outer, offsets], 0.08)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEPS)
    for _ in range(STEPS):
        sums = x @ weights
        odds = sums[:, 0] + torch.tanh(sums[:, 1:]) @ outer
        worst = torch.zeros(len(answers)).index_add(0, owner, (3 * odds.clamp(-20, 20)).exp()).log() / 3
        loss = log_loss(worst + fixed + free @ offsets[1:], truth, share, reduction="sum")
        loss = loss + CLAIM_WEIGHT * log_loss(odds[spanned] + offsets[0], false)
        loss = loss + DECAY * (weights[:-1].square().sum() + outer.square().sum())
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        with torch.no_grad():
            weights[: len(RISING)].clamp_(min=0)
            outer.clamp_(min=0)
    fitted = weights.detach()
    fitted[-1] -= centre @ fitted
    return np.round(fitted.tolist(), 4).tolist(), np.round(outer.tolist(), 4).tolist()
