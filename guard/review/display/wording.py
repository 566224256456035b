"""Plain words for what checks and verdicts call by short names."""

from guard.core.finding import Span

STATUSES = {"skipped": "nothing to check", "unchecked": "not checked", "failed": "check failed"}

MODIFIED = {
    "redacted": "The marked text was taken out before the answer was sent.",
    "repaired": "The first answer was replaced by a sample that scored better.",
    "retried": "The first answer was replaced by another model's.",
    "withheld": "Its tool calls were withheld, so the app could not run them.",
    "annotated": "A caution was added after the answer.",
}

PARTS = {
    "consistency": "agreement with other answers",
    "reflection": "the model's own review",
    "probability": "calibrated chance of being right",
}
PARTS_IN_THE_REASON = {"rejected", "valid", "declined", "contradicted", "unsupported"}

VOTES = {
    1.0: ("correct", "pass"),
    0.5: ("not sure", "flag"),
    0.0: ("wrong", "block"),
    None: ("no clear vote", "failure"),
}

_AGAINST_SAMPLES = {
    "contradicted": "other answers contradict this",
    "unsupported": "other answers do not say this",
    "rejected": "the model calls this wrong",
    "invalid": "not valid",
}
_LABELS = {
    "supported": "backed by the context",
    "contradicted": "contradicts the context",
    "unsupported": "not in the context",
    "email": "email address",
    "phone": "phone number",
    "card": "card number",
    "iban": "bank account",
    "us_ssn": "social security number",
    "cn_id": "resident ID number",
}


def span_note(span: Span, check: str, kind: str) -> str:
    """Confidence compares with other answers, and names a span of JSON after its field."""
    if kind == "confidence":
        return _AGAINST_SAMPLES.get(span.label or "", "other answers differ")
    return _LABELS.get(span.label or "", (span.label or check.removeprefix("input:")).replace("_", " "))


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
