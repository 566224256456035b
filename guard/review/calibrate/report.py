"""What a calibration would do: in figures, in words and as a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guard.review.calibrate.answers import Answer
from guard.review.calibrate.configured import Configured
from guard.review.calibrate.fit import FEWEST_FOR_BETA, Fit, HeldOut, outcome
from guard.review.calibrate.sample import Sample
from guard.review.calibrate.threshold import Aim, lowest_threshold
from guard.review.display import environment

_OTHER_AIMS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3)
_EXAMPLES = 25
_BINS = 10


class Effect(NamedTuple):
    """What a rule does to the labelled answers, each weighted as it counts in traffic."""

    passing: float
    error: float
    """The share of the passed answers that are wrong."""
    caught: float
    """The share of the wrong answers that are flagged."""
    lost: float
    """The share of the right answers that are flagged."""

    @classmethod
    def of(cls, sample: Sample, passed: NDArray[np.bool_]) -> "Effect":
        kinds = (~sample.correct, sample.correct)
        caught, lost = (float(np.average(~passed[kind], weights=sample.weight[kind])) for kind in kinds)
        return cls(*outcome(sample, passed), caught, lost)


class Choice(NamedTuple):
    max_error: float
    score: float
    """The threshold, on the check's own scale."""
    effect: Effect


class Replayed(NamedTuple):
    answer: Answer
    before: bool
    after: bool
    """Whether any check stops it once the file is in use."""


@dataclass(frozen=True)
class Report:
    check: Configured
    aim: Aim
    fitted: Fit
    held_out: HeldOut
    traffic: Sequence[Answer]
    output: Path

    @property
    def sample(self) -> Sample:
        return self.held_out.sample

    @cached_property
    def choices(self) -> list[Choice]:
        """The aim that was asked for, and each other one that the labels prove with a threshold of its own."""
        tested, probability = self.fitted.tested, self.fitted.probabilities(self.sample)
        choices = {self.chosen.effect: self.chosen}
        for max_error in _OTHER_AIMS:
            limit = lowest_threshold(self.fitted.probabilities(tested), tested, Aim(max_error, self.aim.confidence))
            if limit is not None and max_error != self.aim.max_error:
                effect = Effect.of(self.sample, probability >= limit)
                if effect.caught:
                    choices.setdefault(effect, Choice(max_error, self._score_at(limit), effect))
        return sorted(choices.values())

    @cached_property
    def chosen(self) -> Choice:
        effect = Effect.of(self.sample, self.fitted.passes(self.sample))
        return Choice(self.aim.max_error, self._score_at(self.fitted.calibration.flag_below), effect)

    @cached_property
    def today(self) -> Effect:
        """Of the thresholds that the configuration has now."""
        return Effect.of(self.sample, np.array([self.check.rule.action(f) == "pass" for f in self.sample.findings]))

    @property
    def direction(self) -> str:
        return "above" if self.check.rule.high_is_bad else "below"

    @property
    def rule(self) -> str:
        beta = self.fitted.calibration.beta
        score = (
            f"its {self.check.name} score" if beta is None else f"{beta:g} * consistency + {1 - beta:g} * reflection"
        )
        return f"Flag an answer when {score} is {self.direction} {self.chosen.score:.3f}"

    @property
    def setting(self) -> str:
        return self.check.yaml(self.fitted.calibration, self.output)

    def figures(self) -> dict[str, Any]:
        """What the calibration file records."""
        held = self.held_out
        held_passing, held_error = outcome(self.sample, held.passed)
        figures = {
            "wrong_share": self.wrong_share,
            "pass_share": self.chosen.effect.passing,
            "error": self.chosen.effect.error,
            "held_out_pass_share": held_passing,
            "held_out_error": held_error,
            "calibration_error": held.calibration_error,
            "brier": held.brier,
            "base_rate_brier": held.base_brier,
        }
        given = {"check": self.check.name, **vars(self.aim), "labels": len(self.sample)}
        return given | {name: round(value, 4) for name, value in figures.items()}

    @property
    def wrong_share(self) -> float:
        return float(np.average(~self.sample.correct, weights=self.sample.weight))

    def notes(self) -> list[str]:
        notes = list(self.sample.notes)
        if self.fitted.calibration.beta is not None:
            spent = len(self.sample) - len(self.fitted.tested)
            notes.append(f"The weights of consistency and reflection were fitted on {spent:,} of the labels.")
        elif any("reflection" in finding.parts for finding in self.sample.findings):
            notes.append(f"Beta is left as it is: fitting it takes {FEWEST_FOR_BETA} labels whose parts predict them.")
        return notes

    def warnings(self) -> list[str]:
        """What in the configuration would keep the file from doing as the report says."""
        warnings = [
            f"{key} is {value}, and goes on flagging whatever the calibration file says. Remove it."
            for key, value in self.check.own_thresholds()
        ]
        findings = zip(self.sample.findings, self.fitted.passes(self.sample), strict=True)
        rule = self.check.calibrated(self.fitted.calibration)
        if stopped := sum(passed and rule.action(finding) != "pass" for finding, passed in findings):
            warnings.append(
                f"The thresholds that {self.check.key} has for blocking or on its parts also stop {stopped:,} "
                "labelled answers that this threshold passes."
            )
        return warnings

    @cached_property
    def replayed(self) -> list[Replayed]:
        """Where an answer's action was not recorded, today's rule stands for it."""
        rule = self.check.calibrated(self.fitted.calibration)
        return [
            Replayed(
                answer,
                answer.flagged_otherwise or (finding.action or self.check.rule.action(finding)) != "pass",
                answer.flagged_otherwise or rule.action(finding) != "pass",
            )
            for answer in self.traffic
            if (finding := answer.finding)
        ]

    @property
    def newly_flagged(self) -> list[Answer]:
        return [answer for answer, before, after in self.replayed if after and not before]

    @property
    def no_longer_flagged(self) -> list[Answer]:
        return [answer for answer, before, after in self.replayed if before and not after]

    def bins(self) -> list[tuple[str, list[tuple[str, float]]]]:
        """For each tenth of the scale, its share of all answers in words, and the shares that are wrong and right."""
        sample = self.sample
        tenth = np.minimum(sample.scores(self.fitted.calibration.beta) * _BINS + 1e-9, _BINS - 1).astype(int)
        wrong, right = (
            np.bincount(tenth, sample.weight * kind / sample.weight.sum(), _BINS)
            for kind in (~sample.correct, sample.correct)
        )
        return [(f"{w + r:.0%}", [("wrong", w), ("right", r)]) for w, r in zip(wrong, right, strict=True)]

    def reliability(self) -> list[tuple[float, float]]:
        """The mean probability given and the share that is right, in each fifth of the answers."""
        said, was, _ = self.held_out.bins(5)
        return list(zip(said.tolist(), was.tolist(), strict=True))

    def text(self) -> str:
        effect = self.chosen.effect
        lines = [
            ("Aim", f"{self.aim}"),
            ("Labels", f"{len(self.sample):,}; with no threshold, {self.wrong_share:.1%} of answers are wrong"),
            ("Threshold", self.rule),
            ("Catches", f"{effect.caught:.1%} of the wrong answers"),
            ("Loses", f"{effect.lost:.1%} of the right answers"),
            ("Still passes", f"{effect.passing:.1%} of answers, of which {effect.error:.1%} are labelled wrong"),
            (
                "Changes",
                f"of the {len(self.replayed):,} answers read, it newly flags {len(self.newly_flagged):,}, "
                f"and no longer flags {len(self.no_longer_flagged):,}",
            ),
            *(
                (
                    "Alternative",
                    f"--max-error {other.max_error:g} flags {self.direction} {other.score:.3f}, "
                    f"catches {other.effect.caught:.1%} and loses {other.effect.lost:.1%}",
                )
                for other in self.choices
                if other != self.chosen
            ),
            *(("Note", note) for note in self.notes()),
        ]
        table = "".join(f"{title:<14}{words}\n" for title, words in lines)
        paste = f"To use it, put the file beside the configuration, and this under policies.{self.check.policy}.checks"
        return f"{table}\n{paste}:\n\n{self.setting}\n"

    def html(self) -> str:
        return (
            environment("guard.review.calibrate", ".").get_template("report.html").render(report=self, most=_EXAMPLES)
        )

    def _score_at(self, probability: float) -> float:
        scores, probabilities = zip(*sorted(self.fitted.calibration.curve, key=lambda point: point[1]), strict=True)
        return float(np.interp(probability, probabilities, scores))
