"""From a checkpoint to a serialised graph."""

import logging
from collections.abc import Sequence

import numpy as np

from guard.inference.compiled.calibration import PAIRS
from guard.inference.compiled.checkpoint import Checkpoint
from guard.inference.compiled.graph import Graph
from guard.inference.compiled.int8 import Int8Graph
from guard.inference.compiled.session import Session
from guard.inference.tokens import Windows

log = logging.getLogger(__name__)

_MOST_ERROR = 0.1


def build(checkpoint: Checkpoint, windows: Windows, backend: str, layers: Sequence[int] | None) -> bytes:
    """Under `auto`, a model whose output int8 moves by more than a tenth of its size stays in float32."""
    exact = Graph(checkpoint)
    output = exact.build(layers)
    if backend == "float32":
        return exact.serialise([output])
    if layers is None:
        batch = [window for pair in PAIRS for window in windows.pair(*pair)]
    else:
        batch = [window for pair in PAIRS for text in pair for window in windows.single(text)]
    expected, *samples = Session(exact.serialise([output, *exact.sites.values()]), checkpoint).outputs(batch)
    graph = Int8Graph(checkpoint, dict(zip(exact.sites, samples, strict=True)))
    quantised = graph.serialise([graph.build(layers)])
    if backend == "auto":
        (actual,) = Session(quantised, checkpoint).outputs(batch)
        error = float(np.linalg.norm(actual - expected) / np.linalg.norm(expected))
        log.debug("int8 moves the output by %.1f%%", 100 * error)
        if not error <= _MOST_ERROR:
            log.warning("int8 would move a model's output by %.0f%%, so it runs in float32", 100 * error)
            return exact.serialise([output])
    return quantised
