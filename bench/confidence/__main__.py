"""The confidence check on recorded answers: python -m bench.confidence --data DIR [TABLE ...]"""

import argparse
import asyncio
from pathlib import Path

from bench.confidence import tables
from bench.confidence.recorded import Bench
from guard.inference import InferenceSettings, open_models
from models.cached_models import CachedModels
from models.confidence.corpus import read_sets

TABLES = {
    "auroc": tables.auroc,
    "sentences": tables.sentences,
    "flags": tables.flags,
    "reflection": tables.reflection,
    "marks": tables.marks,
    "economy": tables.economy,
    "repair": tables.repair,
}


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"any of {', '.join(TABLES)}; all by default")
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds consistency/")
    parser.add_argument("--sets", nargs="+", help="only the sets whose names start so")
    parser.add_argument("--limit", type=int, help="rows a set, the same ones on every run")
    parser.add_argument("--paper-limit", type=int, help="rows a set for `paper`, which reads long texts whole")
    parser.add_argument("--methods", nargs="+", choices=tables.METHODS, default=list(tables.METHODS))
    parser.add_argument("--backend", choices=["auto", "int8", "float32", "torch"], default="auto")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the models' results between runs")
    parser.add_argument("--plot", type=Path, help="where to draw the risk-coverage curves")
    parser.add_argument("--cases", type=Path, help="a file of cases with wanted verdicts, of the group `confidence`")
    given = parser.parse_args()
    if unknown := set(given.tables) - TABLES.keys():
        parser.error(f"no table is named {min(unknown)}")
    if not (given.data / "consistency").is_dir():
        parser.error(f"{given.data} has no folder named consistency")

    models = open_models(InferenceSettings(backend=given.backend, threads=1, cache_size=0))
    cached = CachedModels(models, given.cache and given.cache / f"models-{given.backend}.jsonl")
    bench = Bench(read_sets(given.data, given.sets or (), given.limit), cached, given.methods, given.paper_limit)
    try:
        for name in given.tables or TABLES:
            print(f"\n{TABLES[name].__doc__}\n")
            async for cells in TABLES[name](bench):
                print("| " + " | ".join(cells) + " |", flush=True)
        if given.cases:
            print(f"\nCases with the wanted verdict: {await tables.cases(given.cases, cached)}")
        if given.plot:
            from bench.confidence.plot import risk_coverage

            await risk_coverage(bench, given.plot)
    finally:
        await models.aclose()


asyncio.run(main())
