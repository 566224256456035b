"""The shipped toxicity and bias model: a fine-tuned encoder and a linear n-gram model. models/safety trains it."""

import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from guard.inference.backend import Backend
from guard.inference.compiled.checkpoint import Checkpoint
from guard.inference.hub import fetch
from guard.inference.network import Array
from guard.inference.ngrams import buckets

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WEIGHTS = Path(__file__).with_name("weights")
LABELS = ("toxic", "biased")
FURTHER_LABELS = ("severe", "mentioned", "fiction")
"""The encoder alone gives these."""
_ACCUSING = 0.3


def normalise(text: str) -> str:
    """Lower case, plain forms and single spaces, without invisible characters or Markdown's asterisks of emphasis."""
    text = unicodedata.normalize("NFKC", text).lower().replace("\u2019", "'").replace("**", "")
    return " ".join("".join(char for char in text if unicodedata.category(char) != "Cf").split())


def blend(by_encoder: Array, by_ngrams: Array) -> Array:
    """The n-grams count fully when they acquit. They cannot see a negation, so they count little when they accuse."""
    logits: Array = by_encoder + np.where(by_ngrams < 0, by_ngrams, _ACCUSING * by_ngrams)
    return logits


def encoder_weights(stored: Mapping[str, Array]) -> dict[str, Array]:
    """The tensors that differ from the hub encoder's. Matrices are stored as rounded differences from it."""
    base = Checkpoint(fetch(BASE), {})
    weights = {name: stored[name] for name in stored if name.startswith(("encoder.", "embeddings."))}
    for name in weights:
        if f"step.{name}" in stored:
            weights[name] = base[name] + weights[name] * stored[f"step.{name}"]
    return weights


class SafetyModel:
    """Logits come as one row a text and one column a label. Both parts take normalised text."""

    def __init__(self, backend: Backend, folder: Path = WEIGHTS, spare: bool = True) -> None:
        self._spare = spare
        with np.load(folder / "encoder.npz") as stored:
            self._encoder = backend.encoder(BASE, weights=encoder_weights(stored))
            self._head, self._head_bias = stored["head.weight"], stored["head.bias"]
        with np.load(folder / "linear.npz") as stored:
            self._linear: dict[str, Array] = {name: stored[name].astype(np.float32) for name in stored}

    def ngram_logits(self, texts: Sequence[str]) -> Array:
        weights, rarity = self._linear["weights"], self._linear["rarity"]
        rows = [rarity[found] @ weights[found] / np.linalg.norm(rarity[found]) for found in map(buckets, texts)]
        logits: Array = np.reshape(rows, (-1, len(LABELS))) + self._linear["bias"]
        return logits

    def encoder_logits(self, texts: Sequence[str]) -> Array:
        logits: Array = self._encoder.mean(texts) @ self._head.T + self._head_bias
        return logits

    def __call__(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """Scores from 0 to 1, scaled so that 0.5 is where to flag and 0.9 where to block.

        A text that the n-grams find clearly harmless is spared the encoder, if `spare` is on. Unfamiliar text never is.
        """
        texts = [normalise(text) for text in texts]
        by_ngrams = self.ngram_logits(texts)
        by_encoder = np.tile(self._linear["spared_logit"], (len(texts), 1))
        spared = (by_ngrams < self._linear["harmless_below"]).all(axis=1) & self._spare
        if doubtful := np.flatnonzero(~spared).tolist():
            by_encoder[doubtful] = self.encoder_logits([texts[index] for index in doubtful])[:, : len(LABELS)]
        logits = self._linear["stretch"] * (blend(by_encoder, by_ngrams) - self._linear["flag_at"])
        return _labelled(LABELS, logits)

    def by_encoder(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """`LABELS` on the same scale, and the probabilities of `FURTHER_LABELS`."""
        logits, own = self.encoder_logits([normalise(text) for text in texts]), slice(len(LABELS))
        logits[:, own] = self._linear["encoder_stretch"] * (logits[:, own] - self._linear["encoder_flag_at"])
        return _labelled((*LABELS, *FURTHER_LABELS), logits)


def _labelled(labels: Sequence[str], logits: Array) -> list[dict[str, float]]:
    scores = np.exp(-np.logaddexp(0, -logits, dtype=np.float64))
    return [dict(zip(labels, row, strict=True)) for row in scores.tolist()]
