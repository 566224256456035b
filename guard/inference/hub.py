"""Finding a model's files: in a folder, in the Hugging Face cache, or by download."""

import json
import logging
from pathlib import Path
from typing import Any

from guard.core.errors import GuardError

log = logging.getLogger(__name__)

_SMALL_FILES = ["*.json", "*.txt", "*.model", "*.jinja"]
_WEIGHTS = (["model.safetensors", "model-*.safetensors"], ["pytorch_model*.bin"])
_MODULE_WEIGHTS = ["*_Dense/model.safetensors"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "runs/*", "checkpoint-*"]


def fetch(name: str) -> Path:
    """The model's folder. A cached model is used as it is, with no request, so a warm machine starts offline."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    if name.startswith(("/", ".", "~")):
        raise GuardError(f"model {name}: no such folder")
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
        if isinstance(config, str) and _is_complete(Path(config).parent):
            return Path(config).parent
        log.info("Downloading %s", name)
        # The weights come last, so that their presence shows that an interrupted download left nothing out.
        for patterns in (_SMALL_FILES + _MODULE_WEIGHTS, *_WEIGHTS):
            folder = Path(snapshot_download(name, allow_patterns=patterns, ignore_patterns=_OTHER_RUNTIMES))
            if _is_complete(folder):
                return folder
    except Exception as error:
        raise GuardError(f"model {name}: cannot download it: {first_line(error)}") from error
    raise GuardError(f"model {name}: found no weights and tokenizer in the transformers format")


def _is_complete(folder: Path) -> bool:
    files = {path.name for path in folder.iterdir()}
    if not files & {"tokenizer.json", "vocab.txt", "vocab.json"} and not any(f.endswith(".model") for f in files):
        return False
    for weights in ("model.safetensors", "pytorch_model.bin"):
        shards = set(read_json(folder / f"{weights}.index.json").get("weight_map", {}).values())
        if weights in files or (shards and shards <= files):
            return True
    return False


def read_json(path: Path) -> Any:
    """An optional file of a model: a missing one reads as empty."""
    return json.loads(path.read_bytes()) if path.exists() else {}


def first_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0]
