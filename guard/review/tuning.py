"""What another threshold would make of the stored scores."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guard.core.check import Thresholds
from guard.core.finding import SEVERITY, Finding
from guard.core.policy import Rule
from guard.review.archive import Archive, Row
from guard.review.filters import Filters

Sets = Literal["flag", "block"]

MOST_ANSWERS = 5000


class Stored(NamedTuple):
    latest: Sequence[Row]
    labelled: Sequence[Row]

    @classmethod
    def read(cls, archive: Archive, scope: Filters) -> "Stored":
        labelled = scope.model_copy(update={"label": "any"})
        return cls(archive.latest_findings(scope, MOST_ANSWERS), archive.latest_findings(labelled, MOST_ANSWERS))


class Effect(NamedTuple):
    share: float
    """Of all the traffic, with each kept pass counting for those that were not kept."""
    more: int
    fewer: int
    """Stored answers that the check would newly stop, and no longer stop."""
    wrong: int
    right: int
    """Labelled answers that it would stop."""


@dataclass(frozen=True)
class Setting:
    """The threshold of a check that a slider moves. A calibrated check flags by its probability."""

    name: str
    rule: Rule
    sets: Sets

    @property
    def calibrated(self) -> bool:
        return self.rule.calibration is not None and self.sets == "flag"

    @property
    def above(self) -> bool:
        return self.rule.high_is_bad and not self.calibrated

    @property
    def key(self) -> str:
        return f"{self.sets}_{'above' if self.above else 'below'}"

    @property
    def today(self) -> float | None:
        value: float | None = getattr(
            self.rule.parts["probability"] if self.calibrated else self.rule.thresholds, self.key
        )
        return value

    def yaml(self, policy: str, names: Iterable[str], threshold: float) -> str:
        """It names the other checks too: they may be defaults, which a policy that lists its checks loses."""
        section = "input_checks" if self.name.startswith("input:") else "checks"
        limit = f"{self.key}: {threshold:g}"
        lines = ["policies:", f"  {policy}:", f"    {section}:", f"      {self.name.removeprefix('input:')}:"]
        lines.append(f"        parts: {{probability: {{{limit}}}}}" if self.calibrated else f"        {limit}")
        if section == "checks":
            others = (name for name in names if name != self.name and not name.startswith("input:"))
            lines += [f"      {name}:  # as it is" for name in others]
        return "\n".join(lines)


class _Scores:
    """One check's scores, and which of them the rule's other limits stop wherever the slider stands."""

    def __init__(self, setting: Setting, rows: Sequence[Row]) -> None:
        self.rows = [row for row in rows if "score" in row["findings"].get(setting.name, ())]
        self._setting = setting
        findings = [_values(setting.rule, row["findings"][setting.name]) for row in self.rows]
        rule, moved = setting.rule, "probability" if setting.calibrated else ""
        self.values = np.array([values[moved] for values in findings], float)
        limits = {"": rule.thresholds, **rule.parts}
        self.stopped_today = self._stopped(findings, [*limits.items(), *rule.warnings.items()])
        limits[moved] = limits[moved].model_copy(update={setting.key: None})
        # Setting `flag_below` switches a check's warnings on.
        warns = setting.key == "flag_below" and not rule.calibration
        warnings = rule.check.default_warnings() if warns else rule.warnings
        self._stopped_anyway = self._stopped(findings, [*limits.items(), *warnings.items()])

    def stopped(self, threshold: float) -> NDArray[np.bool_]:
        return self._stopped_anyway | (self.values > threshold if self._setting.above else self.values < threshold)

    def _stopped(
        self, findings: Sequence[Mapping[str, float]], limits: Iterable[tuple[str, Thresholds]]
    ) -> NDArray[np.bool_]:
        stopped = np.zeros(len(findings), bool)
        for part, thresholds in limits:
            values = [finding.get(part) for finding in findings]
            stops = {value: SEVERITY[thresholds.action(value)] >= SEVERITY[self._setting.sets] for value in set(values)}
            stopped |= np.array([stops[value] for value in values], bool)
        return stopped


def _values(rule: Rule, finding: Mapping[str, Any]) -> dict[str, float]:
    """A finding's parts, and its score under an empty name."""
    values = {**finding["parts"], "": finding["score"]}
    if rule.calibration:
        values["probability"] = rule.calibration.probability(Finding(score=finding["score"], parts=finding["parts"]))
    return values


class Tuner:
    def __init__(self, setting: Setting, stored: Stored) -> None:
        self.setting = setting
        self._latest, self._labelled = (_Scores(setting, rows) for rows in stored)
        traffic = sum(1 / row["keep_probability"] for row in stored.latest)
        self._shares = np.array([1 / row["keep_probability"] / traffic for row in self._latest.rows])
        self._correct = np.array([row["answer_correct"] for row in self._labelled.rows], bool)
        self.scored = len(self._latest.rows)
        self.right, self.wrong = int(self._correct.sum()), int((~self._correct).sum())

    def effect(self, threshold: float) -> Effect:
        stopped, today = self._latest.stopped(threshold), self._latest.stopped_today
        correct = self._correct[self._labelled.stopped(threshold)]
        counts = (int(which.sum()) for which in (stopped & ~today, today & ~stopped, ~correct, correct))
        return Effect(float(self._shares[stopped].sum()), *counts)

    def changed(self, threshold: float) -> tuple[list[str], list[str]]:
        """The ids of the answers that it would newly stop, and of those that it would no longer stop, newest first."""
        stopped, today, rows = self._latest.stopped(threshold), self._latest.stopped_today, self._latest.rows
        more, fewer = (
            [rows[at]["id"] for at in np.flatnonzero(which)] for which in (stopped & ~today, today & ~stopped)
        )
        return more, fewer

    def histogram(self, bins: int) -> list[float]:
        """The share of the traffic in each stretch of the scale."""
        shares: list[float] = np.histogram(self._latest.values, bins, (0, 1), weights=self._shares)[0].tolist()
        return shares
