"""One self-contained HTML page about a run."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import pairwise
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from guard.core.case import message_text
from guard.core.check import Thresholds
from guard.core.finding import Span
from guard.core.policy import Rule
from guard.evaluate.baseline import Comparison
from guard.evaluate.journal import Result
from guard.evaluate.summary import OUTCOMES, CheckSummary, Summary, finding_outcome

CASES_SHOWN = 100
_BINS = 10


class Piece(NamedTuple):
    text: str
    notes: list[str]
    """What each span that covers it says."""


def render_report(summary: Summary, comparison: Comparison | None, title: str, notes: Sequence[str]) -> str:
    templates = Environment(
        loader=PackageLoader("guard.evaluate", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["total"] = Counter.total
    return templates.get_template("report.html").render(
        title=title,
        made=datetime.now(UTC),
        summary=summary,
        worst=summary.worst_first[:CASES_SHOWN],
        outcomes=OUTCOMES[::-1],
        histogram=histogram,
        limits=_limits,
        marked=marked,
        finding_outcome=finding_outcome,
        message_text=message_text,
    )


def histogram(check: CheckSummary) -> list[Counter[str]]:
    """For each tenth of the scale, how many scores had each outcome. A score of 1 is in the last."""
    bins = [Counter[str]() for _ in range(_BINS)]
    for finding in check.findings:
        if finding.score is not None:
            bins[min(_BINS - 1, int(finding.score * _BINS + 1e-9))][finding_outcome(finding, check.rule)] += 1
    return bins


def _limits(thresholds: Thresholds) -> dict[str, float]:
    return {name.replace("_", " "): value for name, value in thresholds if value is not None}


def marked(result: Result, rules: Mapping[str, Rule]) -> dict[str, list[Piece]]:
    """Each of the answer's texts, cut where a faulty span begins or ends. Some checks report sound spans too."""
    findings = result.verdict.findings
    spans = [(name, span) for name, rule in rules.items() for span in findings[name].spans if _faulty(span, rule)]
    return {
        field: _pieces(text, [(name, span) for name, span in spans if span.field == field])
        for field, text in result.entry.case.texts().items()
    }


def _faulty(span: Span, rule: Rule) -> bool:
    return any(limits.action(span.score) != "pass" for limits in (rule.thresholds, rule.check.default_thresholds()))


def _pieces(text: str, spans: Sequence[tuple[str, Span]]) -> list[Piece]:
    starting: dict[int, list[tuple[int, str]]] = {}
    cuts = {0, len(text)}
    for name, span in spans:
        start, end = max(0, span.start), min(len(text), span.end)
        if start < end:
            cuts |= {start, end}
            note = ": ".join(filter(None, (name, span.label)))
            starting.setdefault(start, []).append((end, f"{note} ({span.passage})" if span.passage else note))
    pieces: list[Piece] = []
    covering: list[tuple[int, str]] = []
    for start, end in pairwise(sorted(cuts)):
        covering = [(until, note) for until, note in covering if until > start] + starting.get(start, [])
        pieces.append(Piece(text[start:end], [note for _, note in covering]))
    return pieces
