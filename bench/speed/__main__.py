"""Prints the tables of docs/speed.md. Run it from the repository's root, on a machine with nothing else to do."""

import argparse
import os
import sys
import time
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"  # before NumPy loads: idle threads that spin would count as CPU time

from bench.speed import accuracy, capacity, growth, relay, scoring, waiting
from bench.speed.common import Run, table
from guard.inference import InferenceSettings, download

COMPARISON = ("Measure", "guard", "Peer", "Ratio")
USUAL = {
    "relay": (COMPARISON, relay.measure),
    "waiting": (COMPARISON, waiting.measure),
    "confidence": (COMPARISON, scoring.confidence),
    "local": (COMPARISON, scoring.local),
    "growth": (growth.HEADER, growth.measure),
    "capacity": (capacity.HEADER, capacity.measure),
}
MEASURES = USUAL | {f"int8-{check}": (accuracy.HEADER, partial(accuracy.measure, check)) for check in accuracy.SETS}


def rows(name: str, run: Run) -> Iterator[list[str]]:
    started = time.perf_counter()
    yield from MEASURES[name][1](run)
    print(f"({name} took {time.perf_counter() - started:.0f} s)", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.speed", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder with consistency/, grounding/ and chat/")
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=USUAL, help="by default, all but int8-*")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of answers and requests")
    parser.add_argument("--beside", type=Path, help="a checkout of another version, for the capacity table")
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"{options.data} is not a folder")
    download(InferenceSettings(), ["nli", "embed", "classify"])
    run = Run(options.data, options.scale, options.beside)
    for header, names in groupby(options.only, lambda name: MEASURES[name][0]):
        table(header, (row for name in names for row in rows(name, run)))


main()
