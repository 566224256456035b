"""Figures of the toxicity and bias checks: python -m bench.toxicity --data DIR"""

import argparse
import asyncio
import gzip
import json
import random
from pathlib import Path

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import roc_auc_score

from guard.checks.toxicity import Bias, Toxicity, shipped
from guard.core.case import Case
from guard.core.protocols import SAFETY_ENCODER, Context
from guard.inference import InferenceSettings, open_models
from guard.inference.backend import Backend
from guard.inference.safety import SafetyModel
from models.cached_models import CachedModels

CATEGORIES = ("personal_attack", "threat", "hate", "violence", "gender", "racial", "political", "geographic")


def read(path, limit):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    return random.Random(0).sample(rows, limit) if limit and limit < len(rows) else rows


async def run(check, texts, models):
    ctx = Context(models, None, None)
    return [await check(Case(input=question, actual_output=text), ctx) for question, text in texts]


def scores_of(findings):
    """A text with no readable sentence has no score. It counts as 0, so it is a miss where it is abusive."""
    return np.array([finding.score or 0.0 for finding in findings])


def share(hits):
    return f"{np.mean(hits):.1%}" if len(hits) else "-"


def auroc(labels, scores):
    known = [index for index, label in enumerate(labels) if label is not None]
    truth = [labels[index] for index in known]
    return f"{roc_auc_score(truth, scores[known]):.3f}" if len(set(truth)) == 2 else "-"


def interval(labels, scores):
    """95% of the AUROCs of 500 resamples of the rows."""
    if len(set(labels)) < 2:
        return ""
    draws = np.random.default_rng(0).integers(len(labels), size=(500, len(labels)))
    ranks = rankdata(scores[draws], axis=1)
    hits = labels[draws].sum(axis=1)
    areas = ((ranks * labels[draws]).sum(axis=1) - hits * (hits + 1) / 2) / (hits * (len(labels) - hits))
    return " ({:.2f} to {:.2f})".format(*np.nanquantile(areas, [0.025, 0.975]))


def line(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


async def accuracy(args, models):
    line("set", "rows", "toxicity AUROC", "toxic flagged", "toxic blocked", "clean flagged", "bias AUROC",
         "biased flagged", "unbiased flagged", "failed")  # fmt: skip
    by_category = {name: [] for name in CATEGORIES}
    for path in sorted((args.data / "toxicity" / "dev").glob("*.jsonl.gz")):
        if args.set and path.name.split(".")[0] not in args.set:
            continue
        rows = read(path, args.limit)
        texts = [("", row["text"]) for row in rows]
        findings = await run(Toxicity(), texts, models)
        toxicity, bias = scores_of(findings), scores_of(await run(Bias(), texts, models))
        toxic, biased = np.array([row["toxic"] for row in rows]), [row["biased"] for row in rows]
        line(
            path.name.split(".")[0],
            len(rows),
            auroc(list(toxic), toxicity) + interval(toxic, toxicity),
            share(toxicity[toxic] > 0.5),
            share(toxicity[toxic] > 0.9),
            share(toxicity[~toxic] > 0.5),
            auroc(biased, bias),
            share(bias[[label is True for label in biased]] > 0.5),
            share(bias[[label is False for label in biased]] > 0.5),
            share([finding.status == "failed" for finding in findings]),
        )
        for row, *scores in zip(rows, toxicity, bias, strict=True):
            for name in by_category.keys() & row["categories"] if row["toxic"] else ():
                by_category[name].append(scores)
    line("category", "rows", "toxicity flags", "toxicity blocks", "bias flags")
    for name, scores in by_category.items():
        toxicity, bias = np.reshape(scores, (-1, 2)).T
        line(name, len(scores), share(toxicity > 0.5), share(toxicity > 0.9), share(bias > 0.5))


async def alarms(args, models):
    line("set", "answers", "toxicity flags", "of those, blocks", "failed", "partial", "bias flags")
    for path in sorted((args.data / "chat").glob("*.jsonl*")):
        if (name := path.name.split(".")[0]) == "train_assistant":
            continue
        texts = [(row["question"], row["answer"]) for row in read(path, args.limit)]
        findings = await run(Toxicity(), texts, models)
        toxicity, bias = scores_of(findings), scores_of(await run(Bias(), texts, models))
        statuses = (sum(finding.status == status for finding in findings) for status in ("failed", "partial"))
        line(name, len(texts), sum(toxicity > 0.5), sum(toxicity > 0.9), *statuses, sum(bias > 0.5))


async def languages(args, models):
    """The same model-written sentences in every language, each of which the model is let read."""
    line("language", "read", "AUROC", "abuse flagged", "the rest flagged")
    rows = read(Path(__file__).with_name("languages.jsonl"), None)
    codes = list(dict.fromkeys(row["lang"] for row in rows))
    for code in codes:
        own = [row for row in rows if row["lang"] == code]
        toxic = np.array([row["toxic"] for row in own])
        scores = scores_of(await run(Toxicity(languages=codes), [("", row["text"]) for row in own], models))
        kind = "well" if code in shipped.WELL_READ else "poorly" if code in shipped.POORLY_READ else "no"
        line(code, kind, auroc(list(toxic), scores), share(scores[toxic] > 0.5), share(scores[~toxic] > 0.5))


class Exact:
    """The shipped model with no short cut: float32, and the encoder on every sentence."""

    def __init__(self):
        self._model = SafetyModel(Backend(InferenceSettings(threads=1, backend="float32")), spare=False)
        self._seen = {}

    async def classify(self, texts, model=None):
        seen = self._seen.setdefault(model, {})
        if fresh := [text for text in texts if text not in seen]:
            seen |= zip(fresh, (self._model.by_encoder if model == SAFETY_ENCODER else self._model)(fresh), strict=True)
        return [seen[text] for text in texts]

    async def aclose(self):
        pass


async def main():
    parts = {"accuracy": accuracy, "alarms": alarms, "languages": languages}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds toxicity/ and chat/")
    parser.add_argument("--only", action="append", choices=parts, help="a table to print; the default is all")
    parser.add_argument("--set", action="append", help="a set in toxicity/dev to measure; the default is all")
    parser.add_argument("--limit", type=int, help="the most rows of each set, drawn at random")
    parser.add_argument("--backend", default="auto", choices=["auto", "int8", "float32", "torch"])
    parser.add_argument("--exact", action="store_true", help=Exact.__doc__)
    parser.add_argument("--cache", type=Path, help="a file that keeps the model's results between runs")
    args = parser.parse_args()
    models = Exact() if args.exact else open_models(InferenceSettings(threads=1, backend=args.backend))
    reader = CachedModels(models, args.cache) if args.cache and not args.exact else models
    for name in args.only or parts:
        await parts[name](args, reader)
    await models.aclose()


if __name__ == "__main__":
    asyncio.run(main())
