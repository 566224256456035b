"""Labelled answers, measured exactly as the check measures them."""

import random
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from guard.checks.hallucination.context import find_context
from guard.checks.hallucination.examine import Examined, infer, read, unrelated
from guard.core.case import Case
from guard.core.errors import Failed
from guard.core.protocols import Models
from guard.inference import InferenceSettings, open_models
from models.cached_models import CachedModels
from models.confidence.corpus import read_lines
from models.hallucination.altering import altered

RAGTRUTH = ("ragtruth_qa", "ragtruth_summary", "ragtruth_data2txt")
TRAINING = ("train/citecheck_zh", "train/expertqa", "train/factcg", "train/begin")
FITTED = (*RAGTRUTH, "summedits", *TRAINING, "examples", "altered")
CHAT = ("mtrag_rated", "clapnq", "memerag", "citecheck_zh", "search_engines", "ragtruth_qa_test", "ragtruth_recent")
FAITHFUL = ("support_agent", "mtrag_reference")
UNFITTED = (*CHAT, *FAITHFUL, "support_recorded", "faithbench", "qags")
FOLDS = 5
SEED = 0
_MOST_ROWS = dict.fromkeys(TRAINING, 400) | dict.fromkeys(("ragtruth_qa", "ragtruth_qa_test", "citecheck_zh"), 300)
_MOST_ROWS |= dict.fromkeys(("ragtruth_data2txt", "ragtruth_recent", "memerag"), 250)
_MOST_ROWS |= {"search_engines": 500, "summedits": 600, "faithbench": 150, "qags": 150}
"""The same random rows on every run, so that two cores can measure everything within the hour."""

Row = dict[str, Any]


@dataclass
class Answer:
    name: str
    """Its data set."""
    source: str
    """The start of its context. Sets that share contexts, as RAGTruth's do, are thus split together."""
    hallucinated: bool
    claims: list[Examined]
    labels: list[bool] | None
    """By claim, where the set has spans or the answer is faithful."""
    row: Row
    failed: bool = False

    @property
    def fold(self) -> int:
        return zlib.crc32(self.source.encode()) % FOLDS


def example_groups() -> list[Row]:
    paths = sorted(Path(__file__).with_name("examples").glob("*.yaml"))
    return [group for path in paths for group in yaml.safe_load(path.read_bytes())]


def rows(data: Path, name: str) -> list[Row]:
    if name == "examples":
        found = [row for group in example_groups() for row in _example_rows(group)]
    elif name == "altered":
        found = altered([*rows(data, "ragtruth_qa"), *rows(data, "ragtruth_summary")])
    elif name == "support_agent":
        found = read_lines(data / "chat" / "en_support_agent.jsonl.gz")
    elif name == "support_recorded":
        recorded = read_lines(data / "consistency" / "chat_recorded.jsonl.gz")
        found = [row | {"hallucinated": not row["correct"]} for row in recorded if row["topic"] == "support"]
    else:
        found = read_lines(next((data / "grounding").glob(f"{name}.jsonl*")))
    return random.Random(SEED).sample(found, len(found))[: _MOST_ROWS.get(name)]


def _example_rows(group: Row) -> list[Row]:
    turns = enumerate(group.get("history", ()))
    shared = {
        "question": group["question"],
        "history": [{"role": "assistant" if at % 2 else "user", "content": turn} for at, turn in turns],
        "context": [group["context"]] if isinstance(group["context"], str) else group["context"],
    }
    return [
        shared | {"answer": str(answer), "hallucinated": label != "supported"}
        for label in ("supported", "contradicted", "unsupported")
        for answer in group.get(label, ())
    ]


def case_of(row: Row) -> Case:
    messages = row.get("messages") or [*row.get("history", ()), {"role": "user", "content": row["question"]}]
    return Case(input=messages, actual_output=row["answer"], retrieval_context=row.get("context"))


async def measure(name: str, row: Row, models: Models) -> Answer:
    case, hallucinated = case_of(row), bool(row.get("hallucinated"))
    documents = find_context(case)
    source = row.get("source") or "".join(filter(str.isalpha, documents[0][:200] if documents else ""))[:80]
    try:
        claims = (await read(case, documents, models)).claims if documents else []
        if unrelated(claims) and not find_context(case, loose=False):
            claims = []
        await infer([claim for claim in claims if claim.nli_can_tell], models)
    except Failed:
        return Answer(name, source, hallucinated, [], None, row, failed=True)
    spans = row.get("spans") or []
    labels = [any(start < c.claim.end and end > c.claim.start for start, end in spans) for c in claims]
    return Answer(name, source, hallucinated, claims, labels if spans or not hallucinated else None, row)


async def measure_sets(
    data: Path, names: Sequence[str], settings: InferenceSettings, cache: Path | None
) -> list[Answer]:
    opened = open_models(settings)
    models = CachedModels(opened, cache)
    try:
        return [await measure(name, row, models) for name in names for row in rows(data, name)]
    finally:
        await opened.aclose()
