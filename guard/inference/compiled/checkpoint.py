"""A BERT, RoBERTa or DeBERTa-v3 checkpoint, read in place without torch."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from guard.core.errors import GuardError
from guard.inference.hub import read_json
from guard.inference.network import SHIFT_AMOUNTS, SHIFT_DIRECTIONS, Array

_TYPES = {"F32": np.float32, "F16": np.float16}
_PREFIXES = ("bert", "roberta", "deberta")


def can_compile(folder: Path) -> bool:
    """Whether the model is exactly one of the variants that `graph` rebuilds."""
    config = read_json(folder / "config.json")
    if not (folder / "model.safetensors").exists() or config.get("hidden_act") != "gelu" or config.get("is_decoder"):
        return False
    if config.get("model_type") == "deberta-v2":
        attention = config.get("pos_att_type") or []
        known = (
            sorted(attention.split("|") if isinstance(attention, str) else attention) == ["c2p", "p2c"]
            and config.get("relative_attention")
            and config.get("share_att_key")
            and config.get("position_buckets", 0) > 0
            and config.get("max_relative_positions", -1) < 1
            and config.get("norm_rel_ebd") == "layer_norm"
            and config.get("pooler_hidden_act", "gelu") == "gelu"
            and not config.get("conv_kernel_size")
            and config.get("embedding_size", config["hidden_size"]) == config["hidden_size"]
            and config.get("attention_head_size", 0) in (0, config["hidden_size"] // config["num_attention_heads"])
        )
    else:
        known = config.get("model_type") in ("bert", "roberta", "xlm-roberta") and (
            config.get("position_embedding_type", "absolute") == "absolute"
        )
    return bool(known) and "embeddings.word_embeddings.weight" in Checkpoint(folder, {})


class Checkpoint:
    """The file is mapped, so only the rows of the vocabulary that are used take memory, and processes share them."""

    def __init__(self, folder: Path, replacements: Mapping[str, Array]) -> None:
        self.config: dict[str, Any] = read_json(folder / "config.json")
        self.is_relative: bool = self.config["model_type"] == "deberta-v2"
        data = np.asarray(np.memmap(folder / "model.safetensors", np.uint8, "r"))
        start = 8 + int.from_bytes(data[:8].tobytes(), "little")
        self._tensors: dict[str, NDArray[Any]] = {}
        for name, entry in json.loads(data[8:start].tobytes()).items():
            if entry.get("dtype") in _TYPES:
                first, last = entry["data_offsets"]
                tensor = data[start + first : start + last].view(_TYPES[entry["dtype"]])
                self._tensors[_plain(name)] = tensor.reshape(entry["shape"])
        self._tensors |= {_plain(name): value for name, value in replacements.items()}

    def __contains__(self, name: str) -> bool:
        return name in self._tensors

    def __getitem__(self, name: str) -> Array:
        if name not in self._tensors:
            raise GuardError(f"it was not trained for this task: its weights lack {name}")
        return self._tensors[name].astype(np.float32)

    def embed(self, ids: NDArray[np.int32], types: NDArray[np.int32], positions: NDArray[np.intp]) -> Array:
        """The sum of the embeddings of tokens, before its layer norm."""
        total = self._tensors["embeddings.word_embeddings.weight"][ids].astype(np.float32, copy=False)
        if SHIFT_AMOUNTS in self:
            total += self._tensors[SHIFT_AMOUNTS][ids].astype(np.float32) @ self[SHIFT_DIRECTIONS]
        if self.config.get("position_biased_input", True):
            offset = self.config.get("pad_token_id", 1) + 1 if self.config["model_type"].endswith("roberta") else 0
            total += self._tensors["embeddings.position_embeddings.weight"][positions + offset]
        if (table := self._tensors.get("embeddings.token_type_embeddings.weight")) is not None:
            total += table[np.minimum(types, len(table) - 1)]
        return total

    def position_rows(self, distances: NDArray[np.intp]) -> NDArray[np.intp]:
        """DeBERTa's row for each signed distance between two tokens: exact when near, logarithmic when far."""
        span = self.config["position_buckets"]
        near, farthest = span // 2, self.config["max_position_embeddings"] - 1
        size = np.maximum(np.abs(distances), near)
        far = np.ceil(np.log(size / near) / np.log(farthest / near) * (near - 1)).astype(np.intp) + near
        rows: NDArray[np.intp] = np.where(size <= near, distances, np.sign(distances) * far) + span
        return rows.clip(0, 2 * span - 1)


def _plain(name: str) -> str:
    prefix, _, rest = name.partition(".")
    name = rest if prefix in _PREFIXES else name
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
