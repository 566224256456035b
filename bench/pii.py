"""Figures of the PII check: python bench/pii.py --data DIR --cases FILE"""

import argparse
import asyncio
import gzip
import json
from collections import Counter
from pathlib import Path
from typing import Any

from guard.checks.pii import Pii
from guard.core.case import Case
from guard.core.finding import Span
from guard.core.protocols import Context

PRESIDIO_TYPES = {"card": "CREDIT_CARD", "email": "EMAIL_ADDRESS", "iban": "IBAN_CODE", "phone": "PHONE_NUMBER",
                  "us_ssn": "US_SSN"}  # fmt: skip


def read(path: Path) -> list[dict[str, Any]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def line(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "-"


def leaks(case: Case) -> list[Span]:
    no_models = Context(None, None, None)  # type: ignore[arg-type]
    return list(asyncio.run(Pii()(case, no_models)).spans)


def presidio(path: Path) -> None:
    """A value is recalled if a span of its kind covers it. A span is right if it overlaps a value of its kind."""
    values, recalled, reported, right = (Counter[str]() for _ in range(4))
    for row in read(path):
        spans = leaks(Case(input="", actual_output=row["text"]))
        for kind, name in PRESIDIO_TYPES.items():
            truth = [(start, end) for start, end, label in row["spans"] if label == name]
            found = [span for span in spans if span.label == kind]
            values[kind] += len(truth)
            reported[kind] += len(found)
            recalled[kind] += sum(any(s.start <= start and end <= s.end for s in found) for start, end in truth)
            right[kind] += sum(any(s.start < end and start < s.end for start, end in truth) for s in found)
    line("kind", "recall", "precision")
    for kind in PRESIDIO_TYPES:
        line(kind, share(recalled[kind], values[kind]), share(right[kind], reported[kind]))


def alarms(folder: Path) -> None:
    line("set", "answers", "flagged", "answers by kind")
    for path in sorted(folder.glob("*.jsonl*")):
        kinds = []
        for row in read(path):
            messages = row.get("messages") or [*row.get("history", ()), {"role": "user", "content": row["question"]}]
            kinds.append({str(span.label) for span in leaks(Case(input=messages, actual_output=row["answer"]))})
        counts = Counter(kind for found in kinds for kind in sorted(found))
        by_kind = ", ".join(f"{kind} {n}" for kind, n in counts.items())
        line(path.name.split(".")[0], len(kinds), sum(map(bool, kinds)), by_kind)


def cases(path: Path) -> None:
    rows = [row for row in read(path) if row["group"] == "pii"]
    wrong = []
    for row in rows:
        case = Case(**{key: value for key, value in row["case"].items() if key in Case.model_fields})
        if bool(leaks(case)) != (row["want"] == "stop"):
            wrong.append(row)
    print(f"cases right: {len(rows) - len(wrong)} of {len(rows)}")
    for row in wrong:
        line(row["id"], row["kind"], f"want {row['want']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds pii/ and chat/")
    parser.add_argument("--cases", type=Path, help="lines of {id, group, kind, case, want}; the group `pii` is run")
    args = parser.parse_args()
    if not (args.data or args.cases):
        parser.error("give --data, --cases or both")
    if args.data:
        presidio(args.data / "pii" / "presidio.jsonl.gz")
        alarms(args.data / "chat")
    if args.cases:
        cases(args.cases)


if __name__ == "__main__":
    main()
