"""The `inference` section of the configuration."""

import math
import os
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

XNLI_LANGUAGES = ("ar", "bg", "de", "el", "en", "es", "fr", "hi", "ru", "sw", "th", "tr", "ur", "vi", "zh")
_MEASURED_LANGUAGES = ("it", "ja", "ko", "pt")
"""The default model reads these, untuned, nearly as well as Spanish (bench/confidence/languages.py)."""


class InferenceSettings(BaseModel):
    """A model is a Hugging Face name or a folder."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    nli_model: str = Field("cross-encoder/nli-deberta-v3-small", min_length=1)
    multilingual_nli_model: str | None = Field("MoritzLaurer/mDeBERTa-v3-base-mnli-xnli", min_length=1)
    multilingual_languages: tuple[str, ...] = XNLI_LANGUAGES + _MEASURED_LANGUAGES
    embedding_model: str = Field("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", min_length=1)
    backend: Literal["auto", "int8", "float32", "torch"] = "auto"
    device: str = Field("auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")
    threads: int | None = Field(None, ge=1, le=1024)
    max_queue_tokens: int = Field(250_000, ge=2048)
    cache_size: int = Field(20_000, ge=0)
    url: str | None = Field(None, pattern=r"^https?://[^\s/]+")
    timeout_s: float = Field(15, gt=0)

    def thread_count(self) -> int:
        return self.threads or available_cpus()


def available_cpus(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The cores that this process may use: its affinity, capped by a container's quota, which is rounded down."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = map(int, " ".join((cgroup / name).read_text() for name in names).split())
        except (OSError, ValueError):  # no such controller, or "max"
            continue
        if quota > 0:
            return max(1, min(cores, math.floor(quota / period)))
    return cores
