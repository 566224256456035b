"""The summary that `guard eval` prints."""

import re
from collections.abc import Iterable, Iterator

from rich import box
from rich.console import Console
from rich.table import Table

from guard.evaluate.baseline import Comparison
from guard.evaluate.summary import OUTCOMES, Summary, counted

_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_CASES_SHOWN = 5
_CHANGES_SHOWN = 20


def print_notes(notes: Iterable[str]) -> None:
    _print(Console(stderr=True), (f"Note: {note}" for note in notes))


def print_summary(summary: Summary, comparison: Comparison | None) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(_table(summary))
    cases = _changes(comparison) if comparison else _worst(summary)
    _print(console, (*_notes(summary), *_failures(summary), *cases, "", _totals(summary)))
    if comparison:
        _print(console, [_CONTROL.sub(" ", str(comparison))])


def _print(console: Console, lines: Iterable[str]) -> None:
    for line in lines:
        console.out(line.encode(console.encoding, "backslashreplace").decode(console.encoding), highlight=False)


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


def _failures(summary: Summary) -> Iterator[str]:
    for result in summary.failures[:_CASES_SHOWN]:
        yield from (f"{_plain(result.entry.name)}: {_plain(failure)}" for failure in result.failures)
    if (more := len(summary.failures) - _CASES_SHOWN) > 0:
        yield f"A check failed on {more} more."


def _worst(summary: Summary) -> Iterator[str]:
    for result in summary.worst_first[:_CASES_SHOWN]:
        yield from (f"{_plain(result.entry.name)} {_plain(fault)}" for fault in summary.faults(result))


def _changes(comparison: Comparison) -> Iterator[str]:
    for check in comparison.summary.policy.rules:
        if means := comparison.means(check):
            yield f"{check}: the mean went from {means[0]:.3f} to {means[1]:.3f} on the cases that both runs scored"
    for kind, results in comparison.cases.items():
        for entry, _ in results[:_CHANGES_SHOWN]:
            yield f"{kind.capitalize()}: {_plain(entry.name)}: {'; '.join(map(str, comparison.changes[entry.number]))}"
        if (more := len(results) - _CHANGES_SHOWN) > 0:
            yield f"{kind.capitalize()}: {more} more"


def _totals(summary: Summary) -> str:
    counts, total = summary.outcomes, len(summary.results)
    tally = ", ".join(f"{counts[outcome]} {outcome}" for outcome in reversed(OUTCOMES) if counts[outcome])
    line = f"{counted(total, 'case')}: {tally}."
    if also := len(summary.failures) - counts["failed"]:
        line += f" A check also failed on {also} of the flagged or blocked."
    if partly := summary.partly_checked:
        line += f" {partly} passed with partial coverage."
    line += f" {summary.work}"
    if counts["not checked"] == total:
        line += " Warning: no check scored any case."
    return line


def _plain(text: str) -> str:
    """One short line that cannot steer a terminal."""
    return _CONTROL.sub(" ", text[:200]).strip() + "…" * (len(text) > 200)
