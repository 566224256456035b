"""Loads models on the back end that suits the hardware and the architecture."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from guard.inference.compiled import can_compile, compiled_network
from guard.inference.hub import fetch, read_json
from guard.inference.network import Array, Network
from guard.inference.settings import InferenceSettings
from guard.inference.tokens import Windows

_GPU_DEVICES = ("/dev/nvidiactl", "/dev/dxg", "/dev/kfd")


@dataclass(frozen=True)
class Encoder:
    """A model's hidden states. Text past the model's window is read in several."""

    windows: Windows
    network: Network

    def tokens(self, texts: Sequence[str]) -> list[Array]:
        """A row for each token of each text, special tokens left out."""
        return [np.concatenate([part[self.windows.inner] for part in parts]) for parts in self._states(texts)]

    def mean(self, texts: Sequence[str]) -> Array:
        """Each text's mean state, special tokens included, as sentence-transformers pools it."""
        return np.array([np.concatenate(parts).mean(axis=0) for parts in self._states(texts)], np.float32)

    def _states(self, texts: Sequence[str]) -> list[list[Array]]:
        split = [self.windows.single(text) for text in texts]
        states = iter(self.network([window for windows in split for window in windows]))
        return [list(islice(states, len(windows))) for windows in split]


class Backend:
    """Everything here blocks, so it runs off the event loop."""

    def __init__(self, settings: InferenceSettings) -> None:
        self._settings = settings
        self._windows: dict[Path, Windows] = {}
        self._lock = threading.Lock()

    @cached_property
    def device(self) -> str:
        if self._settings.device != "auto":
            return self._settings.device
        if self._settings.backend in ("int8", "float32") or not any(Path(path).exists() for path in _GPU_DEVICES):
            return "cpu"  # without the seconds and the memory that importing torch takes
        from guard.inference import torch_network

        return torch_network.best_device()

    @property
    def batch_tokens(self) -> int:
        """A CPU gains nothing from a larger batch, and every other request waits for it."""
        return 384 if self.device == "cpu" else 16384

    def windows(self, name: str) -> Windows:
        folder = fetch(name)
        with self._lock:
            if folder not in self._windows:
                self._windows[folder] = Windows(folder)
            return self._windows[folder]

    def classifier(self, name: str) -> Network:
        folder = fetch(name)
        if self._compiles(folder):
            return compiled_network(folder, self.windows(name), self._settings.backend, None, {})
        from guard.inference import torch_network

        return torch_network.classifier(folder, self.device)

    def token_classifier(self, name: str) -> Network:
        from guard.inference import torch_network

        return torch_network.token_classifier(fetch(name), self.device)

    def encoder(
        self, name: str, layers: Sequence[int] | None = None, weights: Mapping[str, Array] | None = None
    ) -> Encoder:
        """The outputs of `layers` side by side: 0 is the embeddings, and the default is the last.

        `weights` replaces tensors of the base model by their names in transformers.
        """
        folder, windows = fetch(name), self.windows(name)
        if self._compiles(folder):
            layers = layers or [read_json(folder / "config.json")["num_hidden_layers"]]
            return Encoder(windows, compiled_network(folder, windows, self._settings.backend, layers, weights or {}))
        from guard.inference import torch_network

        return Encoder(windows, torch_network.encoder(folder, self.device, layers or [-1], weights or {}))

    def _compiles(self, folder: Path) -> bool:
        return self._settings.backend != "torch" and self.device == "cpu" and can_compile(folder)
