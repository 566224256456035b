"""Local models, or the client of a tier that runs them. Importing this package loads neither."""

import asyncio
from collections.abc import Collection
from typing import Protocol

from guard.core.protocols import Models
from guard.inference.settings import InferenceSettings, available_cpus

__all__ = ["DEMO_MODEL", "InferenceSettings", "OpenModels", "available_cpus", "download", "open_models"]

DEMO_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class OpenModels(Models, Protocol):
    async def warm(self, needs: Collection[str]) -> None:
        """Load the models for "nli", "embed", "classify", "classify:NAME" or "ground:NAME", or raise `GuardError`."""

    async def aclose(self) -> None: ...


def open_models(settings: InferenceSettings) -> OpenModels:
    if settings.url:
        from guard.inference.remote import RemoteModels

        return RemoteModels(settings.url, settings.timeout_s)
    from guard.inference.local import LocalModels

    return LocalModels(settings)


def download(settings: InferenceSettings, needs: Collection[str], demo: bool = False) -> None:
    """Fetch the models and compile them, so that a later start is quick and needs no network. It blocks."""
    from guard.inference.hub import fetch

    async def load() -> None:
        models = open_models(settings.model_copy(update={"url": None}))
        try:
            await models.warm(needs)
        finally:
            await models.aclose()

    asyncio.run(load())
    if demo:
        fetch(DEMO_MODEL)
