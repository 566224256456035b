"""How often a small local model rejects an answer: python -m bench.confidence.small_model --data DIR"""

import argparse
import asyncio
from pathlib import Path

from bench.intervals import share
from guard.checks.confidence.prompts import Prompts
from guard.checks.confidence.votes import Reflection
from guard.core.case import Reply
from guard.inference import InferenceSettings
from guard.inference.generator import Generator
from models.confidence.corpus import read_sets

_MOST_TOKENS = 120


async def _reply(generator: Generator, prompt: str) -> Reply:
    tokens = generator.encode([{"role": "user", "content": prompt}])
    pieces = generator.generate(tokens, choices=1, temperature=0, max_tokens=_MOST_TOKENS)
    return Reply(text="".join([piece.text async for piece in pieces]))


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds consistency/")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--limit", type=int, help="rows, the same ones on every run")
    parser.add_argument("--threads", type=int)
    given = parser.parse_args()
    rows = read_sets(given.data, ["chat_recorded"], given.limit)["chat_recorded"]
    generator = Generator(given.model, InferenceSettings(threads=given.threads))
    found: dict[bool, list[Reflection]] = {True: [], False: []}
    try:
        for start in range(0, len(rows), 4):
            batch = rows[start : start + 4]
            prompts = [prompt for row in batch for prompt in Prompts().reviews(row.case, 2)]
            replies = await asyncio.gather(*(_reply(generator, prompt) for prompt in prompts))
            for at, row in enumerate(batch):
                found[row.correct].append(Reflection.of(replies[2 * at : 2 * at + 2], 0))
    finally:
        generator.close()
    print(f"{given.model}\n\n| answers | both votes readable | rejected |\n| --- | --- | --- |")
    for correct, reflections in found.items():
        cells = share([one.complete for one in reflections]), share([one.rejected for one in reflections])
        print(f"| {'right' if correct else 'wrong'} | {' | '.join(cells)} |")


asyncio.run(main())
