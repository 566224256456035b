"""Train the toxicity and bias model: python models/safety/train.py DATA WORK"""

import argparse
import random
from pathlib import Path

import numpy as np
import torch
from calibrate import calibrate
from corpus import Row, assistant_rows, public_rows
from encoder import Encoder, export, fit, length
from examples import dressed, example_rows
from linear import fit_linear, most_suspect
from prose import answers, prose_rows
from sampling import draw

from guard.inference.safety import WEIGHTS

SEED = 0


def train_encoder(public: list[Row], examples: list[Row], prose: list[Row], work: Path) -> Encoder:
    """First the public rows; then fresh ones, mixed with the examples and the prose that looks most like abuse."""
    torch.manual_seed(SEED)
    model, rng = Encoder(), random.Random(SEED)
    model.count_lexicon(public)
    lengths = list(map(length, model.tokens(public)))
    first = draw(public, lengths, 1.0, (), rng)
    _phase(model, first, (1.6e-4, 0.25), rng, work / "first.pt")

    rng = random.Random(SEED + 1)
    suspects = most_suspect(prose, fit_linear(public + examples), 2200)
    second = draw(public, lengths, 0.2, set(first), rng) + examples + suspects + rng.sample(prose, 1000)
    _phase(model, second, (7e-5, 0.0), rng, work / "second.pt")
    return model


def _phase(model: Encoder, rows: list[Row], rate: tuple[float, float], rng: random.Random, saved: Path) -> None:
    """`rate` is the first learning rate, and the share of it that is left at the end."""
    if saved.exists():
        model.load_state_dict(torch.load(saved))
    else:
        fit(model, rows, lambda done: rate[0] * (1 - (1 - rate[1]) * done), rng)
        torch.save(model.state_dict(), saved)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds toxicity/, chat/, consistency/ and grounding/")
    parser.add_argument("work", type=Path, help="a folder for checkpoints; a phase found there is not run again")
    parser.add_argument("--output", type=Path, default=WEIGHTS, help="where the weights go")
    args = parser.parse_args()
    for folder in (args.work, args.output):
        folder.mkdir(parents=True, exist_ok=True)

    rng = random.Random(SEED)
    public, held_public = _split(public_rows(args.data) + assistant_rows(args.data))
    examples, held_examples = _split(example_rows(rng))
    prose = prose_rows(args.data, held_out=False)
    examples += dressed(rng.sample(examples, len(examples) // 4), prose, rng)

    np.savez_compressed(args.output / "encoder.npz", **export(train_encoder(public, examples, prose, args.work)))
    linear = fit_linear(public + examples + prose)
    np.savez_compressed(args.output / "linear.npz", **linear)
    held_examples += dressed(held_examples, prose, rng)
    settings = calibrate(args.output, held_public, held_examples, list(answers(args.data, held_out=True)))
    np.savez_compressed(args.output / "linear.npz", **linear, **settings)


def _split(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    return [row for row in rows if not row.held_out], [row for row in rows if row.held_out]


if __name__ == "__main__":
    main()
