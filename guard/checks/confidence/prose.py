"""The consistency of a text answer, with each of its statements marked and the reason in words."""

from math import sqrt

import numpy as np

from guard.checks.confidence.outcome import AGREES, Consistency, tally
from guard.checks.confidence.statements import Statement
from guard.checks.confidence.weights import Evidence, shipped
from guard.checks.shortening import shortened
from guard.core.finding import Span

_QUOTED_CHARACTERS = 120


def prose(statements: list[Statement], evidence: Evidence, openness: float) -> Consistency:
    weighed = shipped().weigh(evidence, np.array([openness]))
    agreement: list[float] = weighed.agreement[0].tolist()
    backing, overall = weighed.backing.mean(axis=1), weighed.agreement.mean()
    spans = []
    for at, statement in enumerate(statements):
        if weighed.dispute[at] > AGREES:
            label = "contradicted"
        elif evidence.working[at] or evidence.claim[at] < 0.5 or (openness > 0.5 and backing[at] < AGREES):
            continue
        else:
            label = "unsupported" if backing[at] < AGREES else "supported"
        # A statement's score leans on the others', since a model that makes up one thing seldom stops there.
        score = sqrt(backing[at] * overall) * (1 - weighed.dispute[at])
        spans.append(Span(start=statement.start, end=statement.end, score=score, label=label))

    worst = int(weighed.dispute.argmax())
    if weighed.dispute[worst] > AGREES:
        text, against = statements[worst].text, max(2, round(weighed.against[worst].sum()))
        said = shortened(text, _QUOTED_CHARACTERS) + "…" * (len(text) > _QUOTED_CHARACTERS)
        reason = f"{against} of {len(agreement)} other answers contradict “{said}”"
    elif not spans and evidence.claim.max() < 0.5:
        reason = "The answer states nothing that the other answers could back."
    elif openness > 0.5 and overall < AGREES:
        reason = "The request has many right answers, so the other answers may differ."
    elif len(spans) > 2:
        reason = f"The other answers back {sum(s.label == 'supported' for s in spans)} of its {len(spans)} statements."
    else:
        reason = tally(agreement)
    return Consistency(float(weighed.consistency[0]), agreement, reason, spans)
