"""Train the toxicity and bias model: python models/safety/train.py --data DIR"""

import argparse
import random
from itertools import chain, islice
from pathlib import Path

import numpy as np
import torch
from calibrate import calibrate
from corpus import Row, assistant_rows, public_rows
from encoder import Encoder, export, fit, length
from examples import contrast_rows, dressed, example_rows
from linear import fit_linear, most_suspect
from prose import answers, prose_rows
from sampling import draw
from situations import request_rows, situation_rows

from guard.inference import InferenceSettings
from guard.inference.backend import Backend
from guard.inference.safety import WEIGHTS, SafetyModel

SEED = 0
FIRST_STEPS = 1600
"""The first phase stops here, short of the end of its pass, to fit a CPU."""


def first_phase(model: Encoder, public: list[Row], lengths: list[int]) -> set[Row]:
    """Public rows alone. Returns those that the model saw."""
    rng = random.Random(SEED)
    model.count_lexicon(public)
    steps = fit(model, draw(public, lengths, 1.0, (), rng), lambda done: 1.5e-4 * (1 - 0.6 * done), rng)
    return set(chain(*islice(steps, FIRST_STEPS)))


def second_phase(model: Encoder, rows: list[Row]) -> None:
    """The learning rate falls to zero."""
    for _ in fit(model, rows, lambda done: 9e-5 * (1 - done), random.Random(SEED)):
        pass


def third_phase(model: Encoder, new: list[Row], old: list[Row]) -> None:
    """Contrasts, languages and situations, twice, among enough of the earlier rows that those are not forgotten."""
    for _ in fit(model, 2 * new + old, lambda done: 9e-5 * (1 - done), random.Random(SEED)):
        pass


def added_rows(public: list[Row], prose: list[Row]) -> tuple[list[Row], list[Row]]:
    """The examples, and the harmless prose to go with them: mostly what looks most like abuse to the n-grams."""
    rng = random.Random(SEED)
    examples = example_rows(rng)
    examples += dressed(rng.sample(examples, len(examples) // 4), prose, rng)
    return examples, most_suspect(prose, fit_linear(public + examples), 2000) + rng.sample(prose, 600)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds toxicity/, chat/, consistency/ and grounding/")
    parser.add_argument("--output", type=Path, default=WEIGHTS, help="the folder for the weights")
    parser.add_argument("--resume", type=Path, help="the encoder.npz of the first two phases, which are then skipped")
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)

    rows = public_rows(args.data) + assistant_rows(args.data)
    public, held_out = [row for row in rows if not row.held_out], [row for row in rows if row.held_out]
    prose = prose_rows(args.data, held_out=False)
    examples, harmless = added_rows(public, prose)

    torch.set_flush_denormal(True)
    torch.manual_seed(SEED)
    model = Encoder()
    lengths = list(map(length, model.tokens(public)))
    if args.resume:
        model.restore(args.resume)
    else:
        seen = first_phase(model, public, lengths)
        second_phase(model, draw(public, lengths, 0.15, seen, random.Random(SEED)) + examples + harmless)
    rng, contrasts = random.Random(SEED + 1), contrast_rows()
    replayed = draw(public, lengths, 0.08, (), rng) + rng.sample(examples, 3000) + rng.sample(harmless, 1500)
    third_phase(model, contrasts + request_rows(), replayed + situation_rows(contrasts + replayed, rng))

    linear = fit_linear(public + examples + 3 * contrasts + prose)
    np.savez_compressed(args.output / "encoder.npz", **export(model))
    np.savez_compressed(args.output / "linear.npz", **linear)
    uncalibrated = SafetyModel(Backend(InferenceSettings()), args.output)
    settings = calibrate(uncalibrated, held_out, list(answers(args.data, held_out=True)))
    np.savez_compressed(args.output / "linear.npz", **linear, **settings)


if __name__ == "__main__":
    main()
