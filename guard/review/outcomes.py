"""What became of an answer, in the words that the console and the export use."""

from guard.core.verdict import Verdict


def outcome(action: str, cause: str, mode: str) -> str:
    if action == "block":
        return "would block" if mode == "shadow" else "blocked"
    if cause == "failure":
        return "check failed"
    return "flagged" if action == "flag" else "passed"


def blocking(verdict: Verdict) -> list[str]:
    """The checks that blocked, or would have."""
    return [name for name, finding in verdict.findings.items() if finding.action == "block"]


def input_was_blocked(verdict: Verdict) -> bool:
    """Then the model was never asked. A shadow policy only reports the block."""
    return verdict.mode == "enforce" and any(name.startswith("input:") for name in blocking(verdict))
