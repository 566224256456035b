"""The fast path on a CPU: BERT, RoBERTa and DeBERTa-v3 rebuilt for ONNX Runtime."""

import hashlib
import logging
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from guard.inference.compiled.checkpoint import Checkpoint, can_compile
from guard.inference.compiled.session import Session
from guard.inference.network import Array, Network, by_length
from guard.inference.tokens import Windows

__all__ = ["can_compile", "compiled_network"]

log = logging.getLogger(__name__)

_RECIPE = ("build", "calibration", "checkpoint", "graph", "int8")


def compiled_network(
    folder: Path, windows: Windows, backend: str, layers: Sequence[int] | None, weights: Mapping[str, Array]
) -> Network:
    """Compiling takes seconds, so the graph is kept in Hugging Face's assets folder, if that can be written."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    checkpoint = Checkpoint(folder, weights)
    path = Path(HF_ASSETS_CACHE, "guard", f"{_fingerprint(folder, backend, layers, weights)}.onnx")
    session = None
    with suppress(Exception):  # absent or damaged
        session = Session(str(path), checkpoint)
    if session is None:
        from guard.inference.compiled.build import build

        graph = build(checkpoint, windows, backend, layers)
        session = Session(str(path) if _keep(graph, path) else graph, checkpoint)
    return by_length(session, 512, 1.5)


def _fingerprint(folder: Path, backend: str, layers: Sequence[int] | None, weights: Mapping[str, Array]) -> str:
    file = (folder / "model.safetensors").resolve()
    stat = file.stat()
    digest = hashlib.sha256(repr((str(file), stat.st_size, int(stat.st_mtime), backend, layers and [*layers])).encode())
    digest.update((folder / "config.json").read_bytes())
    for name in _RECIPE:
        digest.update(Path(__file__).with_name(f"{name}.py").read_bytes())
    for name in sorted(weights):
        digest.update(name.encode() + weights[name].tobytes())
    return digest.hexdigest()[:32]


def _keep(graph: bytes, path: Path) -> bool:
    draft = path.with_suffix(f".{uuid.uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(graph)
        draft.replace(path)
    except OSError as error:
        log.warning("The compiled model cannot be kept, so the next start compiles it again: %s", error)
        with suppress(OSError):
            draft.unlink()
        return False
    return True
