"""The fast path on a CPU: BERT, RoBERTa and DeBERTa-v3 rebuilt for ONNX Runtime."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from guard.inference.compiled.checkpoint import Checkpoint, can_compile
from guard.inference.compiled.session import Session
from guard.inference.network import Array, Network, by_length
from guard.inference.tokens import Windows

__all__ = ["can_compile", "compiled_network"]


def compiled_network(
    folder: Path, windows: Windows, backend: str, layers: Sequence[int] | None, weights: Mapping[str, Array]
) -> Network:
    from guard.inference.compiled.graph import Graph

    checkpoint = Checkpoint(folder, weights)
    graph = Graph(checkpoint)
    return by_length(Session(graph.serialise([graph.build(layers)]), checkpoint), 512, 1.5)
