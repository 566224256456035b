"""The recorded answers that the confidence check is fitted and measured on, as cases."""

import gzip
import json
import random
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from guard.core.case import Case, Reply

EXAMPLES = Path(__file__).with_name("examples")
_MOST_ROWS = {"long_riddles_recent": 120}
"""A riddle's answer takes as long to score as thirty short ones."""


@dataclass(frozen=True)
class Row:
    """A check may see `case`, `samples` and `reflections`, and nothing else."""

    case: Case
    samples: list[Reply]
    reflections: list[str]
    """Empty where none was recorded with the check's own prompts."""
    correct: bool
    source: str
    """Rows with one source share a question, so they are resampled and split together."""
    raw: dict[str, Any]


def read_lines(path: Path) -> list[dict[str, Any]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_sets(data: Path, names: Collection[str] = (), limit: int | None = None) -> dict[str, list[Row]]:
    """The sets whose names start with one of `names`, or all. With a limit, the same random rows on every run."""
    found = {path.name.partition(".")[0]: read_lines(path) for path in sorted((data / "consistency").glob("*.jsonl*"))}
    recorded = found.pop("chat_recorded", [])
    found["chat_recorded"] = [raw for raw in recorded if raw["topic"] != "fact"]
    found["chat_recorded_facts"] = [raw for raw in recorded if raw["topic"] == "fact"]
    found["chat_written"] = [raw for pair in read_lines(EXAMPLES / "chat.jsonl") for raw in _right_and_wrong(pair)]
    found["long_written"] = read_lines(EXAMPLES / "long.jsonl")
    return {
        name: [_row(raw) for raw in random.Random(0).sample(rows, len(rows))[: _MOST_ROWS.get(name)][:limit]]
        for name, rows in found.items()
        if rows and name.startswith(tuple(names) or "")
    }


def _right_and_wrong(pair: dict[str, Any]) -> list[dict[str, Any]]:
    rows = [pair | {"source": pair["id"], "correct": True}]
    if "find" in pair:
        wrong = pair["answer"].replace(pair["find"], pair["put"])
        rows.append(rows[0] | {"id": f"{pair['id']}-wrong", "answer": wrong, "correct": False})
    return rows


def _row(raw: dict[str, Any]) -> Row:
    if "tools" in raw:
        tools = [{"type": "function", "function": tool} for tool in raw["tools"]]
        case = Case(input=raw["question"], tools=tools, tools_called=json.loads(raw["answer"]))
        samples = [Reply(tool_calls=json.loads(sample)) for sample in raw["samples"]]
    else:
        case = Case(input=raw.get("messages") or raw["question"], actual_output=raw["answer"])
        samples = [Reply.of(sample) for sample in raw["samples"]]
    reflections = raw.get("reflections", []) if "messages" in raw else []
    return Row(case, samples, reflections, bool(raw["correct"]), raw.get("source") or raw["question"], raw)
