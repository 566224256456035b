"""The tools that were called, against those that should have been."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from guard.core.case import Case, ToolCall
from guard.core.check import Check
from guard.core.errors import Failed
from guard.core.finding import Finding
from guard.core.protocols import Context
from guard.core.work import off_loop

MAX_CALLS = 500


class ToolCorrectness(Check):
    """Expected calls that were made ÷ expected calls. One call can stand for only one of them.

    Further calls cost nothing unless `exact`. Where none is expected, any call scores 0 and no call is `skipped`.
    Spaces around a name, which are easily typed into a file, do not count.
    """

    order: bool = False
    """Count only calls that keep the expected order."""
    arguments: bool = False
    """A call earns the share of its arguments that match. An expected call that states none accepts any."""
    exact: bool = False
    """1 for the same calls in the same order and no others, else 0."""

    def part_names(self) -> Collection[str]:
        return ()

    def offline_fields(self) -> Collection[str]:
        return ("expected_tools",)

    async def __call__(self, case: Case, ctx: Context) -> Finding:
        expected, called = case.expected_tools, case.tools_called or []
        if expected is None:
            return Finding(status="skipped", reason="The case has no expected_tools.")
        if not expected and not called:
            return Finding(status="skipped", reason="No tool was expected, and none was called.")
        if max(len(expected), len(called)) > MAX_CALLS:
            raise Failed(f"The case has more than {MAX_CALLS} tool calls.")
        return await off_loop(self._compare, expected, called)

    def _compare(self, expected: Sequence[ToolCall], called: Sequence[ToolCall]) -> Finding:
        credit = [[self._credit(wanted, call) for call in called] for wanted in expected]
        unordered = _best_pairing(credit) if expected and called else 0.0
        ordered = _best_subsequence(credit) if self.order or self.exact else unordered
        score = round(ordered / len(expected), 12) if expected else 0.0
        if self.exact:
            score = float(score == 1 and len(called) == len(expected))

        wanted, made = (Counter(call.name.strip() for call in calls) for calls in (expected, called))
        faults = {
            f"Not called: {', '.join(wanted - made)}.": bool(wanted - made),
            f"Not expected: {', '.join(made - wanted)}.": bool(made - wanted),
            "Some arguments differ.": unordered < (wanted & made).total() - 1e-9,
            "The calls are out of order.": ordered < unordered - 1e-9,
        }
        reason = " ".join(fault for fault, found in faults.items() if found)
        return Finding(score=score, reason=reason or "Every expected tool was called.")

    def _credit(self, wanted: ToolCall, call: ToolCall) -> float:
        if wanted.name.strip() != call.name.strip():
            return 0.0
        if not self.arguments or wanted.input_parameters is None:
            return 1.0
        return _agreement(wanted.input_parameters, call.input_parameters or {})


def _agreement(wanted: Any, given: Any) -> float:
    """For two objects, the mean agreement over the keys of either. `true` is not 1."""
    if isinstance(wanted, dict) and isinstance(given, dict) and (keys := wanted.keys() | given.keys()):
        return sum(_agreement(wanted[key], given[key]) for key in wanted if key in given) / len(keys)
    return float(wanted == given and isinstance(wanted, bool) == isinstance(given, bool))


def _best_pairing(credit: list[list[float]]) -> float:
    from scipy.optimize import linear_sum_assignment

    return sum(credit[row][column] for row, column in zip(*linear_sum_assignment(credit, maximize=True), strict=True))


def _best_subsequence(credit: list[list[float]]) -> float:
    best = [0.0] * (len(credit[0]) + 1 if credit else 1)
    for row in credit:
        above, best = best, [0.0]
        for column, value in enumerate(row):
            best.append(max(above[column + 1], best[column], above[column] + value))
    return best[-1]
