"""The summary that `guard eval` prints."""

import re

from rich import box
from rich.console import Console
from rich.table import Table

from guard.evaluate.summary import OUTCOMES, Summary, finding_outcome

_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_WORST_SHOWN = 5


def print_summary(summary: Summary, reused: int) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(_table(summary))
    for line in (*_notes(summary), *_worst(summary), "", _totals(summary, reused)):
        console.print(line.encode(console.encoding, "backslashreplace").decode(console.encoding), soft_wrap=True)


def _table(summary: Summary) -> Table:
    columns = OUTCOMES[::-1]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("check", overflow="fold")
    for heading in ("mean", *columns):
        table.add_column(heading, justify="right")
    for check in summary.checks:
        counts, mean = check.outcomes, check.mean
        table.add_row(check.name, "-" if mean is None else f"{mean:.3f}", *(str(counts[name]) for name in columns))
    return table


def _notes(summary: Summary) -> list[str]:
    lines = []
    for check in summary.checks:
        if wins := check.wins:
            lines.append(f"{check.name} wins: {', '.join(f'{_plain(name)} {count}' for name, count in wins)}")
        lines += [f"{check.name}: {count} {_plain(cause)}" for cause, count in check.gaps]
    return lines


def _worst(summary: Summary) -> list[str]:
    lines = []
    for entry, verdict in summary.worst_first()[:_WORST_SHOWN]:
        for name, rule in summary.policy.rules.items():
            finding = verdict.findings[name]
            if (outcome := finding_outcome(finding, rule)) in ("blocked", "flagged"):
                lines.append(
                    f"{_plain(entry.name)} {outcome} by {name} at {finding.score:.2f}: {_plain(finding.reason)}"
                )
    return lines


def _totals(summary: Summary, reused: int) -> str:
    counts, total = summary.outcomes, len(summary.results)
    tally = ", ".join(f"{counts[outcome]} {outcome}" for outcome in reversed(OUTCOMES) if counts[outcome])
    line = f"{total} case{'s' * (total != 1)}: {tally}."
    if partly := summary.partly_checked:
        line += f" {partly} passed with partial coverage."
    if reused:
        line += f" {reused} reused from the output file."
    if counts["not checked"] == total:
        line += " Warning: no check scored any case."
    return line


def _plain(text: str) -> str:
    """One short line that cannot steer a terminal."""
    return _CONTROL.sub(" ", text[:200]).strip() + "…" * (len(text) > 200)
