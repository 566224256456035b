"""`guard calibrate`: from labelled answers to a probability and a threshold that keeps a stated aim."""

import asyncio
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from guard.core.errors import GuardError
from guard.review.calibrate.answers import Scorer, from_file, from_store
from guard.review.calibrate.configured import Configured
from guard.review.calibrate.fit import Fit, HeldOut, fit
from guard.review.calibrate.report import Report
from guard.review.calibrate.sample import CannotCalibrate, build
from guard.review.calibrate.threshold import Aim, Cuts, lowest_threshold
from guard.review.settings import StoreSettings

__all__ = ["Configured", "run"]


async def run(
    file: Path | None,
    *,
    store: StoreSettings,
    output: Path,
    check: Configured,
    policy: str | None = None,
    max_error: float = 0.05,
    confidence: float = 0.95,
    all_labels: bool = False,
    report: Path | None = None,
    columns: Sequence[str] = (),
    split: str | None = None,
    score: Scorer | None = None,
) -> int:
    """Returns 0 with both files written, or 1 with neither when the labels cannot prove the aim.

    Bad input raises GuardError, before any case is scored.
    """
    if not 0.0001 <= max_error < 1:
        raise GuardError("--max-error is a share between 0.0001 and 1, such as 0.05 for 5%")
    if not 0.5 <= confidence < 1:
        raise GuardError("--confidence is a share between 0.5 and 1, such as 0.95")
    aim, report = Aim(max_error, confidence), _report_path(file, output, report)
    if file:
        labelled = traffic = await from_file(file, check.name, policy, score, columns, split)
    else:
        labelled, traffic = await asyncio.to_thread(from_store, store, check.name, policy)
    try:
        sample = build(labelled, traffic, check.name, all_labels=all_labels)
        fitted = fit(sample, aim, high_is_bad=check.rule.high_is_bad)
        if not fitted.reached:
            raise CannotCalibrate(" ".join([_why_not(fitted, aim), *sample.notes]))
    except CannotCalibrate as cause:
        print(f"{cause} Nothing was written.", file=sys.stderr)
        return 1

    policies = {None, *(answer.policy for answer in labelled if answer.correct is not None)}
    replayed = [answer for answer in traffic if answer.policy in policies]
    held_out = HeldOut.of(sample, aim, high_is_bad=check.rule.high_is_bad)
    result = Report(check, aim, fitted, held_out, replayed, output)
    _replace(report, result.html())
    _replace(output, fitted.calibration.model_copy(update={"report": result.figures()}).model_dump_json() + "\n")
    print(result.text())
    for warning in result.warnings():
        print(f"Warning: {warning}", file=sys.stderr)
    print(f"Wrote {output}, and a report in {report}.")
    return 0


def _why_not(fitted: Fit, aim: Aim) -> str:
    sample = fitted.tested
    probability = fitted.probabilities(sample)
    size = Cuts.of(probability, sample).size.max()
    cause = f"This aim can't be reached: no threshold is proven to leave {aim}."
    if size < aim.fewest_passes:
        cause = (
            f"Too few labels for {aim}: it takes {aim.fewest_passes:,} passed answers even if none is wrong, "
            f"and these labels count as {size:,.0f}."
        )
    for percent in range(int(aim.max_error * 100) + 1, 51):
        if lowest_threshold(probability, sample, Aim(percent / 100, aim.confidence)) is not None:
            return f"{cause} These labels support --max-error {percent / 100:g}; more of them may support less."
    return cause


def _report_path(file: Path | None, output: Path, report: Path | None) -> Path:
    report = report or output.parent / f"{output.stem}.report.html"
    for path in (output, report):
        if path.is_dir() or not os.access(path.parent, os.W_OK):
            raise GuardError(f"cannot write {path}: it must be a file in a folder that exists and is writable")
    paths = [path.resolve() for path in (file, output, report) if path]
    if len(set(paths)) < len(paths):
        raise GuardError("the labelled file, --output and --report must be different files")
    return report


def _replace(path: Path, text: str) -> None:
    """A proxy may be reading the old file, and must never see half of the new one."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_text(text, encoding="utf-8", errors="replace")
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise GuardError(f"cannot write {path}: {error.strerror}") from None
