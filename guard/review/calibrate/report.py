"""What a calibration would do: in figures, in words and as a page with plots."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from guard.review.calibrate.answers import Answer
from guard.review.calibrate.fit import FEWEST_FOR_BETA, FOLDS, Fit, HeldOut, outcome
from guard.review.calibrate.threshold import Aim, Cuts

_EXAMPLES = 25
_INK, _SOFT, _AIM = "#4f46e5", "#8a91a5", "#b45309"


@dataclass(frozen=True)
class Report:
    check: str
    aim: Aim
    fitted: Fit
    held_out: HeldOut
    traffic: Sequence[Answer]

    def figures(self) -> dict[str, Any]:
        """What the calibration file records."""
        held, sample = self.held_out, self.held_out.sample
        passing, error = outcome(sample, self.fitted.passes(sample))
        held_passing, held_error = outcome(sample, held.passed)
        figures = {
            "wrong_share": outcome(sample, np.ones(len(sample), bool))[1],
            "pass_share": passing,
            "error": error,
            "held_out_pass_share": held_passing,
            "held_out_error": held_error,
            "calibration_error": held.calibration_error,
            "brier": held.brier,
            "base_rate_brier": held.base_brier,
        }
        given = {"check": self.check, **vars(self.aim), "labels": len(sample)}
        return given | {name: round(value, 4) for name, value in figures.items()}

    def lines(self) -> list[tuple[str, str]]:
        f, calibration, sample = self.figures(), self.fitted.calibration, self.held_out.sample
        curve = sorted(calibration.curve, key=lambda point: point[1])
        score = np.interp(calibration.flag_below, [y for _, y in curve], [x for x, _ in curve])
        at = f"score {score:.3f}" + ("" if calibration.beta is None else " with the new beta")
        lines = [
            ("Aim", f"{self.aim}"),
            ("Labels", f"{f['labels']:,}; with no threshold, {f['wrong_share']:.1%} of answers are wrong"),
            ("Threshold", f"flag when the probability is below {calibration.flag_below:.3f} ({at})"),
            ("Still passes", f"{f['pass_share']:.1%} of answers, of which {f['error']:.1%} are labelled wrong"),
            ("Held out", self._held_out(f)),
            (
                "Probability",
                f"held-out calibration error {f['calibration_error']:.3f}; "
                f"Brier score {f['brier']:.3f}, against {f['base_rate_brier']:.3f} for the base rate",
            ),
        ]
        if calibration.beta is not None:
            lines.append(("Beta", f"{calibration.beta:g}, fitted on {len(sample) - len(self.fitted.tested):,} rows"))
        elif any("reflection" in finding.parts for finding in sample.findings):
            lines.append(("Beta", f"left as it is: it takes {FEWEST_FOR_BETA} labels whose parts predict them"))
        return [*lines, ("Would flag", self._change()), *(("Note", note) for note in sample.notes)]

    def html(self) -> str:
        templates = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
        rows = self._replayed()
        tables = {
            "Answers that it would newly flag": [row for row in rows if row[2] and not row[3]],
            "Answers that it would no longer flag": [row for row in rows if row[3] and not row[2]],
        }
        return templates.get_template("report.html").render(
            check=self.check, lines=self.lines(), plots=self._plots(), tables=tables, most=_EXAMPLES
        )

    def _held_out(self, f: dict[str, Any]) -> str:
        reached = self.held_out.folds_reached
        if not reached:
            return f"no fit on {FOLDS - 1} of {FOLDS} folds reaches the aim, so these labels are only just enough"
        words = f"{f['held_out_pass_share']:.1%} pass, of which {f['held_out_error']:.1%} are wrong"
        short = f"; {FOLDS - reached} had too few labels for the aim and passed nothing" if reached < FOLDS else ""
        return f"{words} ({FOLDS} folds{short})"

    def _replayed(self) -> list[tuple[Answer, float, bool, bool]]:
        """Each scored answer, its probability, whether it would be flagged, and whether this check stopped it."""
        calibration = self.fitted.calibration
        scored = [(a, calibration.probability(a.finding), a.finding.action) for a in self.traffic if a.finding]
        return [(a, p, p < calibration.flag_below, action in ("flag", "block")) for a, p, action in scored]

    def _change(self) -> str:
        rows = self._replayed()
        new = [answer for answer, _, flagged, _ in rows if flagged]
        words = f"{len(new):,} of the {len(rows):,} answers read"
        if not any(answer.finding and answer.finding.action for answer, *_ in rows):
            return words
        more = sum(flagged and not was for *_, flagged, was in rows)
        fewer = sum(was and not flagged for *_, flagged, was in rows)
        return f"{words}; it newly flags {more:,}, and no longer flags {fewer:,}"

    def _plots(self) -> Markup:
        from matplotlib.figure import Figure
        from matplotlib.ticker import PercentFormatter

        figure = Figure(figsize=(10, 4), layout="constrained")
        reliability, risk = figure.subplots(1, 2)
        said, was, _ = self.held_out.bins()
        reliability.plot([0, 1], [0, 1], ":", color=_SOFT, label="perfect")
        reliability.plot(said, was, "o-", color=_INK, clip_on=False, label="held-out answers, in tenths")
        reliability.set(title="Reliability", xlabel="Probability given", ylabel="Share that is right", ylim=(0, 1))

        cuts, figures = Cuts.of(self.held_out.probability, self.held_out.sample), self.figures()
        risk.plot(cuts.share, cuts.error, color=_INK, label="held-out answers")
        risk.axhline(self.aim.max_error, color=_AIM, linestyle="--", label="aim")
        risk.plot(figures["pass_share"], figures["error"], "o", color=_AIM, clip_on=False, label="new threshold")
        risk.set(title="Risk and coverage", xlabel="Share that passes", ylabel="Share of those that is wrong")
        risk.set_ylim(0, 1.2 * max(self.aim.max_error, cuts.error[cuts.share >= 0.05].max()))
        for axes in (reliability, risk):
            axes.set_xlim(0, 1)
            axes.xaxis.set_major_formatter(PercentFormatter(1))
            axes.yaxis.set_major_formatter(PercentFormatter(1))
            axes.spines[["top", "right"]].set_visible(False)
            axes.legend(frameon=False, loc="upper left")
        svg = io.StringIO()
        figure.savefig(svg, format="svg", metadata={"Date": None})
        return Markup(svg.getvalue()[svg.getvalue().index("<svg") :])
