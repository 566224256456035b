"""How well the NLI models read each language: python -m bench.confidence.languages"""

import asyncio
from pathlib import Path

import numpy as np

from bench.intervals import area, share
from guard.core.protocols import Nli
from guard.inference import InferenceSettings, open_models
from models.confidence.corpus import read_lines


async def main() -> None:
    rows = read_lines(Path(__file__).with_name("languages.jsonl"))
    codes = tuple(dict.fromkeys(row["lang"] for row in rows))
    models = open_models(
        InferenceSettings(multilingual_languages=(*InferenceSettings().multilingual_languages, *codes))
    )
    print("| language | pairs labelled rightly | AUROC for contradiction |\n| --- | --- | --- |")
    try:
        for code in codes:
            pairs = [(row["premise"], row[label]) for row in rows if row["lang"] == code for label in Nli._fields]
            found, wanted = np.array(await models.nli(pairs)), np.arange(len(pairs)) % 3
            right = share((found.argmax(axis=1) == wanted).tolist())
            print(f"| {code} | {right} | {area(wanted == 2, found[:, 2]):.3f} |", flush=True)
    finally:
        await models.aclose()


asyncio.run(main())
