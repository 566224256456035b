"""Plainly false claims of a natural length, made by changing one thing in a sentence of a faithful answer."""

import re
import zlib

from guard.checks.hallucination.claims import split

EACH_KIND = 100
_NUMBER = re.compile(r"(?<=[ $])\d{2,4}(?=[ %]|[,.](?!\d))")
_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]{3,}\b(?! [A-Z])")
_VERB = re.compile(r"\b(?:is|are|was|were|will|can|should)(?= (?!not|no|never|also))")
_STRANGERS = ("Halvorsen", "Okoye", "Denver", "Portugal", "Marchetti", "Siemens", "Nairobi", "Johnson", "Canada")


def altered(rows: list[dict]) -> list[dict]:
    """One-sentence answers: a changed number, name or negation, a sentence about something else, or one left alone.

    Choices go by each sentence's hash, so a change in the list of sentences leaves the others' rows as they were.
    """
    pool = [(row, claim.text) for row in rows if not row["hallucinated"] for claim in split(row["answer"])]
    pool = [(row, text) for row, text in pool if len(text.split()) >= 8 and not text.endswith(":")]
    found = []
    for kind in ("faithful", "number", "name", "negation", "stranger"):
        changes = ((*_change(kind, row, text, rows), row, text) for row, text in pool)
        cases = [
            {"question": host["question"], "context": host["context"], "answer": new, "kind": kind}
            for host, new, row, text in changes
            if kind == "faithful" or new != text or host["context"] != row["context"]
        ]
        cases.sort(key=lambda case: _hash(case["kind"] + case["answer"]))
        found += cases[: EACH_KIND * (2 if kind == "faithful" else 1)]
    return [case | {"hallucinated": case["kind"] != "faithful"} for case in found]


def _change(kind: str, row: dict, text: str, rows: list[dict]) -> tuple[dict, str]:
    """The row whose context it is held against, and the sentence."""
    draw = _hash(text)
    match kind:
        case "number":
            text = _NUMBER.sub(lambda old: str(int(old[0]) + 2 + draw % 29), text, count=1)
        case "name":
            text = _NAME.sub(_STRANGERS[draw % len(_STRANGERS)], text, count=1)
        case "negation":
            text = _VERB.sub(r"\g<0> not", text, count=1)
        case "stranger":
            row = rows[draw % len(rows)]
    return row, text


def _hash(text: str) -> int:
    return zlib.crc32(text.encode())
