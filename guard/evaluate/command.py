"""`guard eval FILE`."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from guard.checks.judged import ContextualPrecision, ContextualRecall, ContextualRelevancy
from guard.checks.judged.base import Judged
from guard.config import Config, Source
from guard.core.case import Case
from guard.core.check import Check
from guard.core.errors import GuardError
from guard.core.policy import Policy
from guard.evaluate.baseline import Baseline, Comparison
from guard.evaluate.cases import MAPPABLE, Entry, read_cases
from guard.evaluate.journal import Journal, Result, fingerprint, writing
from guard.evaluate.junit import render_junit
from guard.evaluate.report import render_report
from guard.evaluate.summary import Summary
from guard.evaluate.terminal import print_notes, print_summary
from guard.inference.settings import XNLI_LANGUAGES
from guard.records.fields import map_flag
from guard.records.files import parse_map
from guard.records.row import listed
from guard.runtime import Guard, local_models

_PACING = {"api_key_env", "extra_api_key_env", "max_extra_calls", "rate_limit_reserve", "timeout_s"}
_PROXY_ONLY = {"messages", "privacy_keys"}
_OF_RETRIEVAL = (ContextualPrecision, ContextualRecall, ContextualRelevancy)


def run(
    file: Path,
    *,
    config: Source = None,
    upstream: str | None = None,
    policy: str = "default",
    checks: Sequence[str] | None = None,
    output: Path | None = None,
    report: Path | None = None,
    junit: Path | None = None,
    baseline: Path | None = None,
    columns: Sequence[str] = (),
    split: str | None = None,
    concurrency: int = 8,
) -> int:
    """The exit code: 0 if all pass, 1 if any is flagged or blocked, 2 if a check failed.

    With a `baseline`, 1 is only for a case that got worse. `columns` are the values of `--map`.
    Bad input raises `GuardError` before any model is called.
    """
    if concurrency < 1:
        raise GuardError("--concurrency must be at least 1")
    written = {"--output": output, "--report": report, "--junit": junit}
    _keep_apart({"FILE": file, "--config": config, "--baseline": baseline, **written})
    mapping = parse_map(columns, MAPPABLE)
    guard = Guard.from_config(config, upstream=upstream)
    chosen = guard.policy(policy, checks).unconditional()
    if not chosen.rules:
        raise GuardError(f"the policy {chosen.name} has no checks; name one with --check")
    need_answers = not all(isinstance(rule.check, _OF_RETRIEVAL) for rule in chosen.rules.values())
    entries = read_cases(file, need_answers=need_answers, mapping=mapping, split=split)
    notes = list(dict.fromkeys(note for entry in entries for note in entry.notes))
    print_notes(notes)
    _require_fields(chosen, entries, file)
    earlier = Baseline.read(baseline, entries) if baseline else None
    for path in filter(None, (report, junit)):
        with writing(path):
            path.open("ab").close()
    journal = Journal(output, entries, fingerprint(chosen, _deciding(guard.config))) if output else None
    results = journal.resume() if journal else []
    done = {result.entry.number for result in results}

    console = Console(stderr=True)
    parts = ("Scoring", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*parts, console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("", total=len(entries), completed=len(done))

        def record(result: Result) -> None:
            if journal:
                journal.add(result)
            results.append(result)
            progress.advance(bar)

        try:
            asyncio.run(_score(guard, chosen, [e for e in entries if e.number not in done], concurrency, record))
        except KeyboardInterrupt:
            advice = "Run the same command to resume." if journal else "With --output, a run can resume."
            console.print(f"Interrupted after {len(results)} of {len(entries)} cases. {advice}", highlight=False)
            raise

    results.sort(key=lambda result: result.entry.number)
    summary = Summary(chosen, results, reused=done)
    comparison = Comparison(summary, earlier) if earlier else None
    print_notes(unscored := _unscored(summary))
    if journal:
        journal.complete(results)
    if report:
        _write(report, render_report(summary, comparison, file.name, [*notes, *unscored]))
    if junit:
        _write(junit, render_junit(summary, comparison, file.name))
    print_summary(summary, comparison)
    return (comparison or summary).exit_code


def _write(path: Path, text: str) -> None:
    with writing(path):
        path.write_text(text, encoding="utf-8", errors="replace")


async def _score(
    guard: Guard, policy: Policy, entries: Sequence[Entry], concurrency: int, record: Callable[[Result], None]
) -> None:
    waiting = iter(entries)
    in_flight = min(concurrency, len(entries))
    if local_models([policy]):  # The cases queue for the same cores, so each is that many times slower.
        policy = replace(policy, deadline_s=policy.deadline_s * in_flight)

    async def work() -> None:
        for entry in waiting:
            record(Result(entry, await guard.score(entry.case, policy=policy)))

    async with guard:
        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(in_flight):
                    workers.create_task(work())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None


def _require_fields(policy: Policy, entries: Sequence[Entry], file: Path) -> None:
    """A check that could score no case is a mistake, and must not let a build pass."""
    for name, rule in policy.rules.items():
        for field in (*rule.check.offline_fields(), "retrieval_context", "context"):
            if all(_lacks(entry.case, field, rule.check) for entry in entries):
                raise GuardError(f"{name} needs {field}, which no case in {file} has{_where_else(entries, field)}")


def _unscored(summary: Summary) -> list[str]:
    """The passages of a check that skipped every case may be in a column whose name tells nothing."""
    entries = [result.entry for result in summary.results]
    if any(entry.case.retrieval_context is not None or entry.case.context is not None for entry in entries):
        return []
    return [
        f"{check.name} scored no case, and no case has passages{_where_else(entries, 'retrieval_context')}."
        for check in summary.checks
        if check.rule.type == "hallucination" and not check.scores
    ]


def _where_else(entries: Sequence[Entry], field: str) -> str:
    if not (others := entries[0].columns):
        return ""
    return f"; its other columns are {listed(others)}, and {map_flag(field, 'COLUMN')} reads one"


def _lacks(case: Case, field: str, check: Check) -> bool:
    """An empty list is a value, as from a retriever that found nothing. Passages may also be in the conversation."""
    if getattr(case, field, "given") not in (None, ""):
        return False
    return field in check.offline_fields() or (isinstance(check, Judged) and check.shown(case).get(field) == [])


def _deciding(config: Config) -> object:
    """The settings outside a policy that can change a verdict."""
    servers = [(name, server.model_dump(exclude=_PACING)) for name, server in sorted(config.judges.items())]
    upstream = config.upstream.model_dump(exclude=_PACING | _PROXY_ONLY)
    inference = config.inference.model_dump()
    if "multilingual_languages" not in config.inference.model_fields_set:  # a longer default is no change of settings
        inference["multilingual_languages"] = XNLI_LANGUAGES
    return [servers, upstream, inference, config.budget]


def _keep_apart(given: dict[str, object]) -> None:
    paths = {name: Path(path) for name, path in given.items() if isinstance(path, str | Path)}
    for (one, first), (other, second) in combinations(paths.items(), 2):
        if first.resolve() == second.resolve() or (first.exists() and second.exists() and first.samefile(second)):
            raise GuardError(f"{one} and {other} are the same file, {first}")
