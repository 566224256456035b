"""A stored answer, as the pages show and label it."""

from typing import NamedTuple

from guard.core.case import Case
from guard.core.errors import GuardError
from guard.core.verdict import Verdict
from guard.review.archive import Row
from guard.review.display import AnswerView
from guard.review.entry import worst_choice
from guard.review.web.common import found, verdict_id
from guard.review.web.site import Site, Visit

_LABELS = {"right": True, "wrong": False, "none": None}


class Views(NamedTuple):
    delivered: AnswerView
    """The worst choice."""
    others: dict[int, AnswerView]
    """The other choices, by their numbers."""
    original: AnswerView | None

    @classmethod
    def of(cls, row: Row, site: Site) -> "Views":
        rules, verdict = site.rules(row["policy"]), Verdict.model_validate(row["verdict"])
        choices, worst = verdict.choices or [verdict], worst_choice(verdict)
        cases = {at: Case.model_validate(case) for at, case in enumerate(row["cases"])}
        others = {at + 1: AnswerView(one, cases.get(at), rules) for at, one in enumerate(choices) if at != worst}
        original = None
        if first := row["original"]:
            case = Case.model_validate(first["case"]) if "case" in first else None
            original = AnswerView(Verdict.model_validate(first["verdict"]), case, rules)
        return cls(AnswerView(verdict, cases.get(worst), rules), others, original)

    @property
    def labelled(self) -> AnswerView:
        return self.original or self.delivered


async def save_label(visit: Visit, *, from_queue: bool) -> bool:
    """False where it would replace a label that the form did not show."""
    id, label, seen = verdict_id(visit.request), visit.form.get("label", ""), _LABELS.get(visit.form.get("seen", ""))
    if label not in _LABELS:
        raise GuardError("label: must be right, wrong or none")
    await found(visit.store, lambda archive: archive.with_ids([id]))
    replacing = () if seen is None else (seen,)
    return await visit.store.query(lambda a: a.label(id, _LABELS[label], from_queue=from_queue, replacing=replacing))
