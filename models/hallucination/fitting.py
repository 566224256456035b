"""Fitting the three networks and the forest, and cross-validating them by source text."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits as log_loss

from guard.checks.hallucination.examine import Examined
from guard.checks.hallucination.model import Model, Network, for_forest, inputs
from models.hallucination.corpus import FITTED, FOLDS, PLAIN, RAGTRUTH, SEED, Answer
from models.hallucination.forest import fit_forest

FALSE_ALARMS = 0.08
"""The share of faithful RAGTruth answers that may score above 0.5."""

FIGURES = ["novel_figures", "stray_figures", "changed_figure", "rival_figure"]
WORDS = [
    *FIGURES,
    *("novel_counts", "novel_names", "stray_names", "novel_share", "novel_run", "rare_words", "rare_share"),
    *("unseen_pairs", "outside_best", "outside_premise", "scattered", "negation", "swapped", "opposite"),
    *("hours_conflict", "flag_null", "flag_conflict", "flag_doubt", "negator_added", "figure_rivalled", "unrelated"),
    "figure_unrelated",
]
NLI = [f"{pair}_{label}" for pair in ("whole", "swap") for label in ("doubt", "contradiction", "denial")]
NLI += ["close_denial", "negated_denial", "name_swap", "name_doubt"]
EITHER_WAY = ["size", "shared", "record", "lead_in", "chinese", "hours_agree", "flag_agrees", "passages", "left_out"]
"""Every other input can only raise the score."""

UNITS = 12
STEPS = 250
DECAY = 2e-4
SET_WEIGHTS = dict.fromkeys(RAGTRUTH, 1.0) | {"summedits": 1.0, "plain": 1.5, "plain_buried": 1.0, "altered": 0.7}
CLAIM_WEIGHT = 6.0
OFFSETS = {"ragtruth_qa": 0.8, "ragtruth_summary": 0.8, "ragtruth_data2txt": 1.6}
"""In log-odds: how far above an even chance a RAGTruth answer must be to meet the plain cases at the threshold."""
LEAST_CONTEXTS = 2


def fit(answers: Sequence[Answer], shift: float = 0.0) -> Model:
    """`shift` is added to the forest's log-odds."""
    added = {
        (word, answer.source)
        for answer in answers
        if answer.name in RAGTRUTH
        for claim, false in zip(answer.claims, answer.labels or (), strict=False)
        if not false
        for word in claim.evidence.novel
    }
    counts = Counter(word for word, _ in added)
    common = {word: count for word, count in sorted(counts.items()) if count >= LEAST_CONTEXTS}

    def own(answer: Answer, claim: Examined) -> dict[str, float]:
        """The inputs as if the table had not seen this answer's context, which is how new answers meet it."""
        others = {word: counts[word] - ((word, answer.source) in added) for word in claim.evidence.novel}
        return inputs(claim, {word: count for word, count in others.items() if count >= LEAST_CONTEXTS})

    rows = [[own(answer, claim) for claim in answer.claims] for answer in answers]
    data = list(zip(answers, rows, strict=True))
    plain = [(answer, row) for answer, row in data if answer.name in PLAIN]
    heads = {
        "words": _network(data, lambda claim: claim.comparable, WORDS, [*EITHER_WAY, "copied", "derived"], UNITS // 2),
        "both": _network(data, lambda claim: claim.head == "both", WORDS + NLI, [*EITHER_WAY, "swap_read"], UNITS),
        "meaning": _network(plain, lambda claim: claim.head == "meaning", FIGURES + NLI[:2], [], 0),
    }
    forest = fit_forest(data, heads, rising=WORDS + NLI)
    forest.bias += round(shift, 4)
    return Model(heads=heads, forest=forest, common=common)


def cross_validate(answers: Sequence[Answer]) -> tuple[list[float], float]:
    """Each answer's log-odds from a model that never saw its source, shifted to put the threshold at 0; the shift."""
    odds: list[list[tuple[float, bool]]] = [[] for _ in answers]
    for fold in range(FOLDS):
        model = fit([answer for answer in answers if answer.fold != fold and answer.name in FITTED])
        for at, answer in enumerate(answers):
            if answer.fold == fold:
                odds[at] = [(model.odds(claim), for_forest(claim)) for claim in answer.claims]
    faithful = [
        max((x for x, shifts in row if shifts), default=-20.0)
        for row, answer in zip(odds, answers, strict=True)
        if answer.name in RAGTRUTH and not answer.hallucinated
    ]
    shift = -float(np.quantile(faithful, 1 - FALSE_ALARMS))
    return [max((x + shift * shifts for x, shifts in row), default=-20.0) for row in odds], shift


def _network(
    data: list[tuple[Answer, list[dict[str, float]]]],
    wanted: Callable[[Examined], bool],
    rising: list[str],
    free: list[str],
    units: int,
) -> Network:
    """The loss is on each claim where spans say which is false, and on each answer's worst claim."""
    names = [*rising, *free, "bias"]
    data = [(answer, rows) for answer, rows in data if any(map(wanted, answer.claims))]
    kept = [(at, n) for at, (answer, _) in enumerate(data) for n, claim in enumerate(answer.claims) if wanted(claim)]
    x = torch.tensor([[data[at][1][n][name] for name in names] for at, n in kept])
    centre = x.mean(0) * torch.tensor([name != "bias" for name in names])
    x -= centre
    owner = torch.tensor([at for at, _ in kept])
    spanned = torch.tensor([data[at][0].name in RAGTRUTH and data[at][0].labels is not None for at, _ in kept])
    false = torch.tensor([float(bool(labels := data[at][0].labels) and labels[n]) for at, n in kept])[spanned]
    sets = [answer.name for answer, _ in data]
    sizes = Counter(sets)
    share = torch.tensor([SET_WEIGHTS[name] / sizes[name] for name in sets])
    truth = torch.tensor([float(answer.hallucinated) for answer, _ in data])
    fixed = torch.tensor([OFFSETS.get(name, 0.0) for name in sets])
    edited = torch.tensor([float(name == "summedits") for name in sets])

    random = torch.Generator().manual_seed(SEED)
    weights = (0.3 * torch.randn(len(names), 1 + units, generator=random)).requires_grad_()
    outer = torch.full((units,), 0.3, requires_grad=True)
    offsets = torch.zeros(2, requires_grad=True)
    optimiser = torch.optim.Adam([weights, outer, offsets], 0.08)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEPS)
    for _ in range(STEPS):
        sums = x @ weights
        odds = sums[:, 0] + torch.tanh(sums[:, 1:]) @ outer
        worst = torch.zeros(len(data)).index_add(0, owner, (2 * odds).exp()).log() / 2
        loss = log_loss(worst + fixed + offsets[0] * edited, truth, share, reduction="sum")
        if len(false):
            loss = loss + CLAIM_WEIGHT * log_loss(odds[spanned] + offsets[1], false)
        loss = loss + DECAY * (weights[:-1].square().sum() + outer.square().sum())
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        with torch.no_grad():
            weights[: len(rising)].clamp_(min=0)
            outer.clamp_(min=0)
    fitted = weights.detach()
    fitted[-1] -= centre @ fitted
    rounded = fitted.double().round(decimals=4).tolist()
    return Network(weights=dict(zip(names, rounded, strict=True)), units=outer.double().round(decimals=4).tolist())
