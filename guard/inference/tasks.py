"""What each kind of model does with text: how an input is split into jobs, and how their results are joined."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from guard.core.errors import Failed, GuardError
from guard.core.protocols import Grounding, Nli
from guard.inference.backend import Backend, Encoder
from guard.inference.hub import fetch, read_json
from guard.inference.network import Array, Network
from guard.inference.scheduler import Lane
from guard.inference.tokens import Window

_SAFETY_PIECE, _SAFETY_OVERLAP = 4000, 200
_TOKEN_PROMPT = "Summarize the following text:\npassage 1: {}\noutput:"
_size = attrgetter("size")


@dataclass(frozen=True)
class Task:
    lane: Lane
    split: Callable[[Any], Sequence[Hashable]]
    join: Callable[[list[Any]], Any]


def nli(backend: Backend, name: str) -> Task:
    """Over a premise in several windows, one that entails decides; failing that, the least neutral one does."""
    labels = [label.lower() for label in _labels(read_json(fetch(name) / "config.json"))]
    order = [index for stem in ("entail", "neutr", "contra") for index, it in enumerate(labels) if it.startswith(stem)]
    if len(order) != 3 or len(labels) != 3:
        raise GuardError(f"its labels are {', '.join(labels[:5])}, not entailment, neutral and contradiction")
    windows, network = backend.windows(name), backend.classifier(name)

    def run(batch: Sequence[Window]) -> list[Nli]:
        return [Nli(*row) for row in _softmax(_finite(network(batch)))[:, order].tolist()]

    def join(results: list[Nli]) -> Nli:
        best = max(results, key=attrgetter("entailment"))
        return best if best.entailment > 0.5 else min(results, key=attrgetter("neutral"))

    return Task(Lane("nli", run, _size, backend.batch_tokens), lambda pair: windows.pair(*pair), join)


def classifier(backend: Backend, name: str) -> Task:
    """Over a text in several windows, each label gets its highest probability."""
    config = read_json(fetch(name) / "config.json")
    labels = _labels(config)
    independent = config.get("problem_type") == "multi_label_classification" or len(labels) == 1
    windows, network = backend.windows(name), backend.classifier(name)

    def run(batch: Sequence[Window]) -> list[dict[str, float]]:
        logits = _finite(network(batch))
        rows = (1 + np.tanh(logits / 2)) / 2 if independent else _softmax(logits)
        return [dict(zip(labels, row, strict=True)) for row in rows.tolist()]

    lane = Lane("classify", run, _size, backend.batch_tokens)
    return Task(lane, lambda text: windows.single(text, overlap=True), _highest)


def grounder(backend: Backend, name: str) -> Task:
    """The doubt about a claim, from a model of MiniCheck's or LettuceDetect's kind, each fed as its authors feed it.

    The first has the label 1 for a supported pair, and the second for a made-up token. Neither is given token types.
    Over a context in several windows, the one that bears the claim out best decides.
    """
    config, windows = read_json(fetch(name) / "config.json"), backend.windows(name)
    kinds = [kind.partition("For")[2] for kind in config.get("architectures") or ()]
    if len(_labels(config)) != 2 or kinds not in (["TokenClassification"], ["SequenceClassification"]):
        raise GuardError("it is not a classifier of pairs or of tokens with two labels")
    by_token = kinds == ["TokenClassification"]
    network = backend.token_classifier(name) if by_token else backend.classifier(name)

    def split(pair: Grounding) -> list[Window]:
        context = _TOKEN_PROMPT.format(pair.context) if by_token else pair.context
        return [Window(w.data, w.size) for w in windows.pair(context, pair.claim, as_one_text=not by_token)]

    def doubt(window: Window, logits: Array) -> float:
        chances = _softmax(_finite([logits]))[0]
        return float(chances[windows.hypothesis(window), 1].max(initial=0) if by_token else chances[0])

    lane = Lane("nli", lambda batch: list(map(doubt, batch, network(batch))), _size, backend.batch_tokens)
    return Task(lane, split, min)


def safety(backend: Backend, classify: Callable[[Sequence[str]], list[dict[str, float]]]) -> Task:
    """The shipped model. A long text goes in pieces, so that other requests get their turns between them."""

    def split(text: str) -> list[str]:
        starts = range(0, max(1, len(text) - _SAFETY_OVERLAP), _SAFETY_PIECE - _SAFETY_OVERLAP)
        return [text[start : start + _SAFETY_PIECE] for start in starts]

    return Task(Lane("classify", classify, _tokens, 2 * backend.batch_tokens), split, _highest)


def intent(backend: Backend) -> Task:
    from guard.inference.intent import load

    return Task(Lane("classify", load(backend), _tokens, 2 * backend.batch_tokens), lambda text: [text], _highest)


def _tokens(text: str) -> int:
    return 2 + len(text.encode(errors="replace")) // 4


def embedding(backend: Backend, name: str, encoder: Encoder) -> Task:
    """A text in several windows gets the mean of their vectors."""
    pooled = _pooled(backend, name, encoder.network)
    limit = read_json(fetch(name) / "sentence_bert_config.json").get("max_seq_length")
    lane = Lane("embed", lambda batch: list(_finite(pooled(batch))), _size, 2 * backend.batch_tokens)
    return Task(lane, lambda text: encoder.windows.single(text, limit=limit), lambda rows: _unit(np.mean(rows, axis=0)))


def token_embedding(backend: Backend, encoder: Encoder) -> Task:
    def join(parts: list[Array]) -> Array:
        return _unit(np.concatenate([part[encoder.windows.inner] for part in parts]))

    return Task(Lane("embed", encoder.network, _size, 2 * backend.batch_tokens, False), encoder.windows.single, join)


def _pooled(backend: Backend, name: str, network: Network) -> Network:
    folder = fetch(name)
    modules = {module["type"].rsplit(".", 1)[-1] for module in read_json(folder / "modules.json")}
    pooling = read_json(folder / "1_Pooling" / "config.json")
    modes = {pooling.get("pooling_mode")} - {None} or {key for key in pooling if "_mode_" in key and pooling[key]}
    if modules <= {"Transformer", "Pooling", "Normalize"}:
        if modes <= {"mean", "pooling_mode_mean_tokens"}:
            return lambda batch: [states.mean(axis=0) for states in network(batch)]
        if modes <= {"cls", "pooling_mode_cls_token"}:
            return lambda batch: [states[0] for states in network(batch)]
    from guard.inference import torch_network

    return torch_network.sentence_embedder(folder, backend.device)


def _labels(config: dict[str, Any]) -> list[str]:
    names = config.get("id2label", {"0": "LABEL_0", "1": "LABEL_1"})
    return [names[index] for index in sorted(names, key=int)]


def _finite(rows: list[Array]) -> Array:
    if not np.isfinite(stacked := np.stack(rows)).all():
        raise Failed("a local model's output is not a number")
    return stacked


def _softmax(logits: Array) -> Array:
    powers: Array = np.exp(logits - logits.max(axis=-1, keepdims=True))
    powers /= powers.sum(axis=-1, keepdims=True)
    return powers


def _unit(vectors: Array) -> Array:
    unit: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return unit


def _highest(results: list[dict[str, float]]) -> dict[str, float]:
    return {label: max(result[label] for result in results) for label in results[0]}
