"""Fit the hallucination check's weights: python -m models.hallucination.train --data DIR --cache FILE"""

import argparse
import asyncio
from pathlib import Path

from guard.checks import hallucination
from guard.inference import InferenceSettings
from models.hallucination.corpus import FITTED, measure_sets
from models.hallucination.fitting import fit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds grounding/ and chat/")
    parser.add_argument("--cache", type=Path, help="a file that keeps the models' results between runs")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--output", type=Path, default=Path(hallucination.__file__).with_name("weights.json"))
    args = parser.parse_args()

    answers = asyncio.run(measure_sets(args.data, FITTED, InferenceSettings(threads=args.threads), args.cache))
    args.output.write_text(fit(answers).model_dump_json() + "\n", encoding="utf-8")
    print(f"Fitted on {len(answers):,} answers, and written to {args.output}")


if __name__ == "__main__":
    main()
