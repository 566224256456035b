"""Labelled answers, measured exactly as the check measures them."""

import json
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from guard.checks.hallucination.examine import Examined, infer, read
from guard.core.protocols import Models, Nli

FITTED = ("ragtruth_qa", "ragtruth_summary", "ragtruth_data2txt", "summedits")
MEASURE_ONLY = ("faithbench", "qags")
PLAIN = "plain"
SEED = 0


@dataclass
class Answer:
    name: str
    """Its data set."""
    source: str
    hallucinated: bool
    claims: list[Examined]
    labels: list[bool] | None
    """By claim, where the set has spans or the answer is faithful."""


class CachedNli:
    """Keeps NLI results in a file, so that a second run takes seconds. Delete it after changing the NLI model."""

    def __init__(self, models: Models, path: Path) -> None:
        self._models, self._path = models, path
        self.embed = models.embed
        lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
        self._known = {(premise, claim): Nli(*result) for premise, claim, result in map(json.loads, lines)}

    async def nli(self, pairs: Sequence[tuple[str, str]]) -> list[Nli]:
        if missing := [pair for pair in pairs if pair not in self._known]:
            fresh = dict(zip(missing, await self._models.nli(missing), strict=True))
            self._known |= fresh
            with self._path.open("a", encoding="utf-8") as file:
                file.writelines(json.dumps([*pair, result]) + "\n" for pair, result in fresh.items())
        return [self._known[pair] for pair in pairs]


def rows(data: Path, name: str, limit: int | None = None) -> list[dict]:
    """A set's rows, or a seeded sample of `limit` of them."""
    if name != PLAIN:
        with (data / "grounding" / f"{name}.jsonl").open(encoding="utf-8") as file:
            found = [json.loads(line) for line in file]
        return random.Random(SEED).sample(found, limit) if limit and limit < len(found) else found
    groups = yaml.safe_load(Path(__file__).with_name("plain.yaml").read_text(encoding="utf-8"))
    return [
        {"question": g["question"], "context": [g["context"]], "answer": answer, "hallucinated": label != "supported"}
        for g in groups
        for label in ("supported", "contradicted", "unsupported")
        for answer in g[label]
    ]


async def measure(name: str, row: dict, models: Models) -> Answer:
    claims = (await read(row["answer"], row["question"], row["question"], row["context"], models)).claims
    await infer(claims, models)
    spans = row.get("spans") or []
    labels = [any(start < c.claim.end and end > c.claim.start for start, end in spans) for c in claims]
    known = spans or not row["hallucinated"]
    return Answer(name, "\n".join(row["context"]), row["hallucinated"], claims, labels if known else None)
