"""Finding a model's files: in a folder, in the Hugging Face cache, or by download."""

import hashlib
import json
import logging
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from guard.core.errors import GuardError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pin:
    revision: str
    sha256: str
    """Of model.safetensors at that revision."""
    is_base: bool = False
    """Weights that we ship were fitted to these and mean nothing on others, so `fetch` refuses any others."""


PINS = {
    "cross-encoder/nli-deberta-v3-small": Pin(
        "fa2804872c3b4bd748f38c0185cc85775361e735",
        "ebc79588dd73ccfb6a3f6078519cfbf512c5305384c5ea1845bc71cd32216e86",
    ),
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli": Pin(
        "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
        "65af59b1ff4450b09ecbf13ca35c840dbf038b26ff8e10e5ea89ca724828ed1e",
    ),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": Pin(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        is_base=True,
    ),
    "HuggingFaceTB/SmolLM2-135M-Instruct": Pin(
        "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
    ),
}

_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_SMALL_FILES = ("*.json", "*.txt", "*.model", "*.jinja")
_OTHER_RUNTIMES = ("onnx/*", "openvino/*", "runs/*", "checkpoint-*")
_USUAL_FILES = (
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"),
    *("vocab.txt", "vocab.json", "merges.txt"),
    *("spm.model", "spiece.model", "sentencepiece.bpe.model", "tokenizer.model"),
    *("generation_config.json", "chat_template.jinja"),
    *("modules.json", "sentence_bert_config.json", "config_sentence_transformers.json"),
)


def fetch(name: str) -> Path:
    """The model's folder. A cached model is used with no request, so a warm machine starts offline."""
    if not (folder := Path(name).expanduser()).is_dir():
        if name.startswith(("/", ".", "~")):
            raise GuardError(f"model {name}: no such folder")
        folder = _from_hub(name)
    if (pin := PINS.get(name)) and pin.is_base and not _has_weights(folder, pin):
        raise GuardError(
            f"model {name}: {folder} does not hold the weights of revision {pin.revision}, which the guard's own "
            "weights are built on; remove the model from the cache and run `guard download`"
        )
    return folder


@cache
def _from_hub(name: str) -> Path:
    """The answer is remembered, so that all parts of a model come from one revision."""
    pin = PINS.get(name)
    if pin and (pinned := _cached(name, pin.revision)):
        return pinned
    latest = _cached(name, "main")
    if latest and (pin is None or _has_weights(latest, pin)):
        return latest
    try:
        return _download(name, pin.revision if pin else "main")
    except GuardError as error:
        if latest is None:
            raise
        log.warning("%s. The cache has only other weights than the pinned ones, from revision %s.", error, latest.name)
        return latest


def _cached(name: str, revision: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json", revision=revision)
    return Path(config).parent if isinstance(config, str) and _is_complete(Path(config).parent) else None


def _download(name: str, revision: str) -> Path:
    """The weights come last, so that their presence shows that an interrupted download left nothing out."""
    from huggingface_hub import HfApi
    from huggingface_hub.errors import HfHubHTTPError

    log.info("Downloading %s", name)
    hub, listed = HfApi(), None

    def get(*files: str) -> None:
        for file in files:
            if listed is None or file in listed:
                try:
                    hub.hf_hub_download(name, file, revision=revision)
                except OSError as error:
                    if listed is not None or not _means_absent(error):
                        raise

    try:
        try:
            listed = hub.list_repo_files(name, revision=revision)
        except (HfHubHTTPError, ValueError):
            log.debug("The hub does not list the files of %s, so they are asked for by their usual names", name)
        folder = Path(hub.hf_hub_download(name, "config.json", revision=revision)).parent
        get(*filter(_is_small, listed or _USUAL_FILES))
        for module in read_json(folder / "modules.json"):
            if module["path"]:
                get(f"{module['path']}/config.json", f"{module['path']}/model.safetensors")
        for weights in _WEIGHTS:
            get(f"{weights}.index.json")
            get(*sorted(_shards(folder, weights)), weights)
            if _is_complete(folder):
                return folder
    except Exception as error:
        raise GuardError(f"model {name}: cannot download it: {first_line(error)}") from error
    raise GuardError(f"model {name}: found no weights and tokenizer in the transformers format")


def _is_small(file: str) -> bool:
    is_ours = not any(fnmatchcase(file, pattern) for pattern in _OTHER_RUNTIMES)
    return is_ours and any(fnmatchcase(file, pattern) for pattern in _SMALL_FILES)


def _means_absent(error: BaseException) -> bool:
    """Unlike an outage. A mirror's bare 404 comes as the cause of another error, and object stores say 403."""
    responses = (getattr(link, "response", None) for link in (error, error.__cause__))
    return any(response is not None and response.status_code in (403, 404) for response in responses)


def _shards(folder: Path, weights: str) -> set[str]:
    return set(read_json(folder / f"{weights}.index.json").get("weight_map", {}).values())


def _is_complete(folder: Path) -> bool:
    files = {path.name for path in folder.iterdir()}
    if not files & {"tokenizer.json", "vocab.txt", "vocab.json"} and not any(f.endswith(".model") for f in files):
        return False
    return any((_shards(folder, weights) or {weights}) <= files or weights in files for weights in _WEIGHTS)


@cache
def _has_weights(folder: Path, pin: Pin) -> bool:
    if not (path := folder / "model.safetensors").exists():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == pin.sha256


def read_json(path: Path) -> Any:
    """An optional file of a model: a missing one reads as empty."""
    return json.loads(path.read_bytes()) if path.exists() else {}


def first_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0]
