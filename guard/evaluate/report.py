"""One self-contained HTML page about a run."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from guard.core.policy import Rule
from guard.evaluate.baseline import Comparison
from guard.evaluate.journal import Result
from guard.evaluate.summary import CheckSummary, Summary, finding_outcome
from guard.review.display import AnswerView, environment

CASES_SHOWN = 100
_PASSAGES_SHOWN = 20
_PASSAGE_CHARACTERS = 4000
_BINS = 10
_TONES = {"passed": "pass", "flagged": "flag", "blocked": "block", "not checked": "failure", "failed": "failure"}
_CHANGE_TONES = {"worse": "block", "no longer checked": "failure", "better": "pass"}


def render_report(summary: Summary, comparison: Comparison | None, title: str, notes: Sequence[str]) -> str:
    """Only so many cases are shown whole. Every other that changed, failed or was flagged has a line."""
    changed = [result for results in comparison.cases.values() for result in results] if comparison else []
    ranked = list({result.entry.number: result for result in (*changed, *summary.worst_first)}.values())
    page = environment("guard.evaluate").get_template("report.html")
    return page.render(
        title=title,
        made=datetime.now(UTC),
        notes=notes,
        summary=summary,
        comparison=comparison,
        shown=ranked[:CASES_SHOWN],
        rest=list(filter(summary.faults, ranked[CASES_SHOWN:])),
        tones=_TONES,
        change_tones=_CHANGE_TONES,
        bins=_bins,
        limits=_limits,
        view=_view,
    )


def _bins(check: CheckSummary) -> list[tuple[int, list[tuple[str, int]]]]:
    """For each tenth of the scale, how many scores it holds, and how many of each tone. A score of 1 is in the last."""
    bins = [Counter[str]() for _ in range(_BINS)]
    for finding in check.findings:
        if finding.score is not None:
            bins[min(_BINS - 1, int(finding.score * _BINS + 1e-9))][_TONES[finding_outcome(finding, check.rule)]] += 1
    return [(counts.total(), sorted(counts.items())) for counts in bins]


def _limits(check: CheckSummary) -> list[tuple[str, float]]:
    return [(name.partition("_")[0], value) for name, value in check.rule.thresholds if value is not None]


def _view(result: Result, rules: Mapping[str, Rule]) -> AnswerView:
    """A run counts a block as a block in any mode. A long context is cut, since each claim shows its own passage."""
    case = result.entry.case
    passages = {name: _cut(given) for name in ("retrieval_context", "context") if (given := getattr(case, name))}
    return AnswerView(result.verdict.model_copy(update={"mode": "enforce"}), case.model_copy(update=passages), rules)


def _cut(passages: Sequence[str]) -> list[str]:
    shown = [
        text[:_PASSAGE_CHARACTERS] + "…" * (len(text) > _PASSAGE_CHARACTERS) for text in passages[:_PASSAGES_SHOWN]
    ]
    left_out = len(passages) - len(shown)
    return [*shown, f"(Passages left out from here on: {left_out}.)"] if left_out else shown
