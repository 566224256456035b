"""The shipped model of what a text does: linear heads on a frozen encoder. models/intent/train.py fits it."""

from collections.abc import Callable, Sequence

import numpy as np

from guard.inference.backend import Backend
from guard.inference.network import Array
from guard.inference.safety import BASE, WEIGHTS

HEADS = {
    "sentences": ("claim", "social", "unknown", "refusal"),
    "requests": ("open", "closed"),
    "pieces": ("checkable", "uncheckable"),
}
FILE = WEIGHTS / "intent.npz"
_LAYER = 9
"""The encoder's last layers keep a sentence's subject and lose its form. This one did best in cross-validation."""


def encoder(backend: Backend) -> Callable[[Sequence[str]], Array]:
    return backend.encoder(BASE, layers=[_LAYER]).mean


def load(backend: Backend) -> Callable[[Sequence[str]], list[dict[str, float]]]:
    """The probabilities of each head's labels add up to 1. A caller reads the head that suits its text."""
    encode = encoder(backend)
    with np.load(FILE) as stored:
        weights = dict(stored)

    def classify(texts: Sequence[str]) -> list[dict[str, float]]:
        states = encode(texts)
        found: list[dict[str, float]] = [{} for _ in texts]
        for head, labels in HEADS.items():
            logits = states @ weights[f"{head}.weight"].T + weights[f"{head}.bias"]
            shares = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
            for result, row in zip(found, shares.tolist(), strict=True):
                result.update(zip(labels, row, strict=True))
        return found

    return classify
