"""Fits the weights of the confidence check: python -m models.confidence.train --data DIR"""

import argparse
import asyncio
import random
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from guard.checks.confidence import weights
from guard.checks.confidence.evidence import gather
from guard.checks.confidence.intents import Intents
from guard.checks.confidence.question import Question
from guard.checks.confidence.reading import Reading, Readings
from guard.checks.confidence.similarity import Relate
from guard.core.protocols import Models
from guard.inference import InferenceSettings, open_models
from models.cached_models import CachedModels
from models.confidence.corpus import Row, read_sets
from models.confidence.fitting import Example, consistencies, fit

SHARES = {
    "chat_written": 2.0,
    "chat_recorded": 1.0,
    "long_written": 1.5,
    "open_ended": 0.5,
    "short_hotpotqa_gpt35": 1.5,
    "short_nq_gpt35": 1.5,
    "short_triviaqa_llama13b": 1.0,
    "zh_halluqa_crossmodel": 2.0,
}
"""What each set counts for. Sums and lettered choices are left out, since parsers settle them."""
_FOLDS = 5


async def examples(name: str, rows: list[Row], share: float, models: Models) -> list[Example]:
    """The right and the wrong answers of a set count alike. Refusals and the like get no consistency."""
    intents, sizes, found = Intents(models), Counter(row.correct for row in rows), []
    for row in rows:
        question = Question.read(row.case.question)
        answer = Reading.of(row.case.answer, question)
        intent = await intents.of_answer(answer)
        if intent.kind in ("claim", "social") and len(row.samples) >= 5:
            samples = [sample.text for sample in row.samples[:5]]
            evidence = await gather(answer, intent, samples, Readings(question), Relate("nli", models))
            openness = await intents.openness(question) or 0
            found.append(Example(evidence, openness, row.correct, row.source, name, share / sizes[row.correct]))
    return found


def held_out(sets: dict[str, list[Example]]) -> dict[str, np.ndarray]:
    """Each row's consistency under weights that were fitted without its question."""
    everything = [example for rows in sets.values() for example in rows]
    sources = sorted({example.source for example in everything})
    random.Random(0).shuffle(sources)
    fold = {source: at % _FOLDS for at, source in enumerate(sources)}
    fits = [fit([example for example in everything if fold[example.source] != left]) for left in range(_FOLDS)]
    return {
        name: np.choose([fold[row.source] for row in rows], [consistencies(one, rows) for one in fits])
        for name, rows in sets.items()
    }


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds consistency/")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the models' results between runs")
    given = parser.parse_args()
    models = open_models(InferenceSettings(threads=1, cache_size=0))
    try:
        cached = CachedModels(models, given.cache and given.cache / "models-auto.jsonl")
        read = read_sets(given.data, SHARES)
        sets = {name: await examples(name, read[name], share, cached) for name, share in SHARES.items()}
    finally:
        await models.aclose()
    fitted = fit([example for rows in sets.values() for example in rows])
    Path(weights.__file__).with_suffix(".json").write_text(fitted.model_dump_json(indent=2) + "\n")
    print("| set | rows | AUROC, fitted | AUROC, held out |\n| --- | --- | --- | --- |")
    for name, unseen in held_out(sets).items():
        if not all(correct := [example.correct for example in sets[name]]):
            areas = (f"{roc_auc_score(correct, scores):.3f}" for scores in (consistencies(fitted, sets[name]), unseen))
            print(f"| {name} | {len(correct)} | {' | '.join(areas)} |")


if __name__ == "__main__":
    asyncio.run(main())
