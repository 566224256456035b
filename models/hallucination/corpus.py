"""Labelled answers, measured exactly as the check measures them."""

import json
import random
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from guard.checks.hallucination.examine import Examined, infer, read
from guard.core.protocols import Models
from guard.inference import InferenceSettings, open_models
from models.cached_models import CachedModels
from models.hallucination.altering import altered

RAGTRUTH = ("ragtruth_qa", "ragtruth_summary", "ragtruth_data2txt")
PLAIN = ("plain", "plain_buried")
FITTED = (*RAGTRUTH, "summedits", *PLAIN, "altered")
MEASURE_ONLY = ("faithbench", "qags")
FOLDS = 5
SEED = 0
_ENGLISH_DISTRACTORS, _CHINESE_DISTRACTORS = 12, 200


@dataclass
class Answer:
    name: str
    """Its data set."""
    source: str
    hallucinated: bool
    claims: list[Examined]
    labels: list[bool] | None
    """By claim, where the set has spans or the answer is faithful."""

    @property
    def fold(self) -> int:
        return zlib.crc32(self.source.encode()) % FOLDS


def rows(data: Path, name: str, limit: int | None = None) -> list[dict]:
    """A set's rows, or a seeded sample of `limit` of them."""
    if name in PLAIN:
        found = _plain(data, buried=name != "plain")
    elif name == "altered":
        found = altered([*rows(data, "ragtruth_qa"), *rows(data, "ragtruth_summary")])
    else:
        found = _lines(data / "grounding" / f"{name}.jsonl")
    return random.Random(SEED).sample(found, limit) if limit and limit < len(found) else found


def _lines(path: Path) -> list:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def _plain(data: Path, *, buried: bool) -> list[dict]:
    """Buried, each context stands among unrelated documents in its own script."""
    english = sorted({row["context"][0] for row in rows(data, "ragtruth_summary")})
    chinese = [row["answer"] for row in _lines(data / "chat" / "train_assistant.jsonl") if row["lang"] == "zh"]
    found = []
    for group in yaml.safe_load(Path(__file__).with_name("plain.yaml").read_text(encoding="utf-8")):
        context = [group["context"]]
        if buried and max(group["question"] + group["context"]) >= "\u4e00":
            context += random.Random(group["context"]).sample(chinese, _CHINESE_DISTRACTORS)
        elif buried:
            context += random.Random(group["context"]).sample(english, _ENGLISH_DISTRACTORS)
        found += [
            {"question": group["question"], "context": context, "answer": answer, "hallucinated": label != "supported"}
            for label in ("supported", "contradicted", "unsupported")
            for answer in group[label]
        ]
    return found


async def measure(name: str, row: dict, models: Models) -> Answer:
    claims = (await read(row["answer"], row["question"], row["question"], row["context"], models)).claims
    await infer(claims, models)
    spans = row.get("spans") or []
    labels = [any(start < c.claim.end and end > c.claim.start for start, end in spans) for c in claims]
    known = spans or not row["hallucinated"]
    return Answer(name, row["context"][0], row["hallucinated"], claims, labels if known else None)


async def measure_sets(
    data: Path, names: Sequence[str], settings: InferenceSettings, cache: Path | None, limit: int | None = None
) -> list[Answer]:
    opened = open_models(settings)
    models = CachedModels(opened, cache)
    try:
        return [await measure(name, row, models) for name in names for row in rows(data, name, limit)]
    finally:
        await opened.aclose()
