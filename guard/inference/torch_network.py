"""Any architecture, on any device, through transformers."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from guard.core.errors import GuardError
from guard.inference.network import SHIFT_AMOUNTS, SHIFT_DIRECTIONS, Array, Network, by_length
from guard.inference.tokens import Window


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def is_built_for_gpus() -> bool:
    return bool(torch.backends.cuda.is_built())  # type: ignore[no-untyped-call]


def best_dtype(device: str) -> torch.dtype:
    """Half precision on a GPU, and on a CPU that computes in it natively."""
    if device != "cpu":
        return torch.float16
    capabilities: Mapping[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return torch.bfloat16 if capabilities.get("avx512_bf16") or capabilities.get("amx_bf16") else torch.float32


def load(kind: Any, folder: Path, device: str, dtype: torch.dtype) -> Any:
    transformers.utils.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    model, report = kind.from_pretrained(folder, dtype=dtype, output_loading_info=True, trust_remote_code=False)
    if missing := sorted(name for name in report["missing_keys"] if not name.startswith("pooler.")):
        raise GuardError(f"it was not trained for this task: its weights lack {missing[0]}")
    return model.to(device).eval()


def classifier(folder: Path, device: str) -> Network:
    model = load(transformers.AutoModelForSequenceClassification, folder, device, best_dtype(device))
    return _network(lambda inputs: model(**inputs).logits, model.config, device)


def token_classifier(folder: Path, device: str) -> Network:
    model = load(transformers.AutoModelForTokenClassification, folder, device, best_dtype(device))
    return _network(lambda inputs: model(**inputs).logits, model.config, device)


def encoder(folder: Path, device: str, layers: Sequence[int], weights: Mapping[str, Array]) -> Network:
    model = load(transformers.AutoModel, folder, device, best_dtype(device))
    model.load_state_dict({name: torch.tensor(value) for name, value in weights.items()}, strict=False)
    if SHIFT_AMOUNTS in weights:
        table = model.get_input_embeddings().weight.data
        table += torch.from_numpy(weights[SHIFT_AMOUNTS].astype(np.float32) @ weights[SHIFT_DIRECTIONS]).to(table)

    def forward(inputs: dict[str, torch.Tensor]) -> torch.Tensor:
        states = model(**inputs, output_hidden_states=True).hidden_states
        return torch.cat([states[layer] for layer in layers], dim=-1)

    return _network(forward, model.config, device)


def sentence_embedder(folder: Path, device: str) -> Network:
    """One vector a window, from all of the model's sentence-transformers modules."""
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(folder), device=device, trust_remote_code=False)
    model = model.to(best_dtype(device)).eval()
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    return _network(lambda inputs: model(inputs)["sentence_embedding"], config, device)


def _network(forward: Callable[[dict[str, torch.Tensor]], torch.Tensor], config: Any, device: str) -> Network:
    def run(windows: Sequence[Window]) -> list[Array]:
        torch.set_num_threads(1)  # the scheduler has one thread a core
        sizes = np.array([window.size for window in windows])
        mask = np.arange(sizes.max()) < sizes[:, None]
        ids, types = np.full(mask.shape, config.pad_token_id or 0), np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate([window.ids for window in windows])
        types[mask] = np.concatenate([window.types for window in windows])
        inputs = {"input_ids": ids, "attention_mask": mask.astype(np.int64)}
        if getattr(config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = types
        with torch.inference_mode():
            output = forward({name: torch.from_numpy(value).to(device) for name, value in inputs.items()})
        rows = output.float().cpu().numpy()
        return list(rows) if rows.ndim == 2 else [row[:size] for row, size in zip(rows, sizes, strict=True)]

    return by_length(run, 2048, 1.15) if device == "cpu" else by_length(run, 16384, 2)
