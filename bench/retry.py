"""What `on_flag.retry_with` gains, on two models' recorded answers to the same questions: python -m bench.retry"""

import argparse
import asyncio
from pathlib import Path

import numpy as np

from bench.confidence.recorded import run
from bench.intervals import resampled, share
from guard.inference import InferenceSettings, open_models
from models.cached_models import CachedModels
from models.confidence.corpus import Row, read_sets

HEADINGS = (
    "`flag_below`", "Retried", "Replaced", "Right", "Gain, in points", "Gain if retried at random", "Right made wrong",
    "Right among unflagged",
)  # fmt: skip


def paired(cheap: list[Row], strong: list[Row]) -> tuple[list[Row], list[Row]]:
    firsts, seconds = ({row.case.question: row for row in rows} for rows in (cheap, strong))
    shared = [question for question in firsts if question in seconds]
    return [firsts[question] for question in shared], [seconds[question] for question in shared]


def cells(cheap: list[Row], strong: list[Row], retried: np.ndarray, doubted: np.ndarray) -> list[str]:
    """As in the proxy, a flagged answer is replaced only if the second one is not `doubted` too."""
    first, second = (np.array([row.correct for row in rows]) for rows in (cheap, strong))
    replaced = retried & ~doubted
    right = np.where(replaced, second, first)
    gain = resampled([row.source for row in cheap], lambda rows: 100 * (right[rows].mean() - first[rows].mean()))
    at_random = 100 * retried.mean() * (second.mean() - first.mean())
    return [
        f"{retried.mean():.0%}",
        f"{replaced.mean():.0%}",
        f"{right.mean():.1%}",
        "{:+.1f} ({:.1f}–{:.1f})".format(*gain),
        f"{at_random:+.1f}",
        str((first & ~right).sum()),
        share(right[~retried | replaced].tolist()),
    ]


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds consistency/")
    parser.add_argument("--cheap", default="math_gsm8k_llama31", help="the set of the model that answers first")
    parser.add_argument("--strong", default="math_gsm8k_gpt35", help="the set of the model that is asked again")
    parser.add_argument("--flag-below", nargs="*", type=float, default=[0.6], help="beside the default")
    parser.add_argument("--limit", type=int, help="questions, the same ones on every run")
    given = parser.parse_args()
    sets = read_sets(given.data, (given.cheap, given.strong))
    if missing := {given.cheap, given.strong} - sets.keys():
        parser.error(f"{given.data} has no set named {min(missing)}")
    cheap, strong = (rows[: given.limit] for rows in paired(sets[given.cheap], sets[given.strong]))
    if not cheap:
        parser.error("the two sets share no question")

    for name, rows in ((given.cheap, cheap), (given.strong, strong)):
        print(f"{name} alone: {share([row.correct for row in rows])}")
    print("\n| " + " | ".join(HEADINGS) + " |\n" + "|---" * len(HEADINGS) + "|")
    models = open_models(InferenceSettings(threads=1, cache_size=0))
    cached = CachedModels(models, None)
    try:
        for threshold in (None, *given.flag_below):
            options = {} if threshold is None else {"flag_below": threshold}
            flags = [np.array([one.flagged for one in await run(rows, cached, **options)]) for rows in (cheap, strong)]
            print("| " + " | ".join([str(threshold or "default"), *cells(cheap, strong, *flags)]) + " |", flush=True)
    finally:
        await models.aclose()


if __name__ == "__main__":
    asyncio.run(main())
