"""The models of this process."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from guard.core.errors import Failed, GuardError, Unreadable
from guard.core.protocols import INTENT, SAFETY_ENCODER, Grounding, Nli
from guard.core.work import off_loop
from guard.inference import tasks
from guard.inference.backend import Backend
from guard.inference.hub import first_line
from guard.inference.network import Array
from guard.inference.safety import SafetyModel
from guard.inference.scheduler import Scheduler
from guard.inference.settings import InferenceSettings
from guard.inference.tasks import Task
from guard.text.language import language

log = logging.getLogger(__name__)
T = TypeVar("T")
Key = tuple[str, str]
"""A kind of task and a model's name."""

_RETRY_LOAD_S = 30
_INLINE_CHARACTERS = 2000
_MOST_CHARACTERS_A_TOKEN = 8
_SHIPPED = ("safety", "toxicity")


class LocalModels:
    """A model loads when it is warmed or first used. One that failed to load is tried again after half a minute."""

    def __init__(self, settings: InferenceSettings, backend: Backend | None = None) -> None:
        self._settings = settings
        self._backend = backend or Backend(settings)
        self._encoder = cache(self._backend.encoder)
        self._safety = cache(lambda: SafetyModel(self._backend))
        self._scheduler = Scheduler(settings.thread_count(), settings.max_queue_tokens, settings.cache_size)
        self._loader = ThreadPoolExecutor(1, "guard-loader")
        self._loads: dict[Key, tuple[Future[Task], float]] = {}
        self._lock = threading.Lock()

    async def nli(self, pairs: Sequence[tuple[str, str]]) -> list[Nli]:
        size = sum(len(premise) + len(hypothesis) for premise, hypothesis in pairs)
        spoken = cache(language)
        keys = await self._prepare(size, lambda: [("nli", self._nli_model({*map(spoken, pair)})) for pair in pairs])
        return await self._run(keys, pairs, size)

    async def embed(self, texts: Sequence[str]) -> Array:
        vectors = await self._run_texts(("embed", self._settings.embedding_model), texts)
        return np.stack(vectors) if vectors else np.zeros((0, 0), np.float32)

    async def embed_tokens(self, texts: Sequence[str]) -> list[Array]:
        return await self._run_texts(("embed_tokens", self._settings.embedding_model), texts)

    async def classify(self, texts: Sequence[str], model: str | None = None) -> list[dict[str, float]]:
        return await self._run_texts(_SHIPPED if model is None else ("classify", model), texts)

    async def ground(self, pairs: Sequence[Grounding], model: str) -> list[float]:
        return await self._run([("ground", model)] * len(pairs), pairs, sum(len(a) + len(b) for a, b in pairs))

    async def warm(self, needs: Collection[str]) -> None:
        for need in sorted(needs):
            for key in self._keys(need):
                await self._task(key)

    async def aclose(self) -> None:
        self._loader.shutdown(wait=False, cancel_futures=True)
        await asyncio.to_thread(self._scheduler.close)

    def _keys(self, need: str) -> list[Key]:
        settings = self._settings
        match need.split(":", 1):
            case ["nli"]:
                return [("nli", name) for name in (settings.nli_model, settings.multilingual_nli_model) if name]
            case ["embed"]:
                return [("embed", settings.embedding_model)]
            case ["classify"]:
                return [_SHIPPED, ("classify", SAFETY_ENCODER)]
            case ["classify" | "ground" as kind, name]:
                return [(kind, name)]
        raise GuardError(f"no local model does {need!r}")

    def _nli_model(self, languages: set[str]) -> str:
        settings = self._settings
        if not (foreign := languages - {"en"}):
            return settings.nli_model
        unread = foreign - set(settings.multilingual_languages)
        if unread or settings.multilingual_nli_model is None:
            raise Unreadable(f"no NLI model reads this language ({min(unread or foreign)})")
        return settings.multilingual_nli_model

    async def _run_texts(self, key: Key, texts: Sequence[str]) -> list[Any]:
        return await self._run([key] * len(texts), texts, sum(map(len, texts)))

    async def _run(self, keys: Sequence[Key], inputs: Sequence[Any], size: int) -> list[Any]:
        try:
            loaded = {key: await self._task(key) for key in dict.fromkeys(keys)}
        except GuardError as error:
            raise Failed("a local model could not be loaded") from error
        chosen = [loaded[key] for key in keys]
        parts = await self._prepare(size, lambda: [task.split(it) for task, it in zip(chosen, inputs, strict=True)])
        plan = list(zip(chosen, parts, strict=True))
        results = iter(await self._scheduler.run([(task.lane, part) for task, split in plan for part in split]))
        return [task.join(list(islice(results, len(split)))) for task, split in plan]

    async def _prepare(self, characters: int, work: Callable[[], T]) -> T:
        """Do text work that is linear in `characters`: on the loop if it is brief, and not at all if it is hopeless."""
        if 2 * characters > _MOST_CHARACTERS_A_TOKEN * self._scheduler.max_tokens:
            raise Failed("the text is too long for local inference (inference.max_queue_tokens)")
        return work() if characters <= _INLINE_CHARACTERS else await off_loop(work)

    async def _task(self, key: Key) -> Task:
        with self._lock:
            load, retry_at = self._loads.get(key, (None, 0))
            if load is None or (load.done() and load.exception() and time.monotonic() > retry_at):
                try:
                    load = self._loader.submit(self._load, *key)
                except RuntimeError:
                    raise Failed("local inference is shutting down") from None
                self._loads[key] = load, time.monotonic() + _RETRY_LOAD_S
        return load.result() if load.done() else await asyncio.shield(asyncio.wrap_future(load))

    def _load(self, kind: str, name: str) -> Task:
        try:
            language("Привет")  # loads the language identifier here, rather than on the event loop later
            match kind:
                case "nli":
                    return tasks.nli(self._backend, name)
                case "embed":
                    return tasks.embedding(self._backend, name, self._encoder(name))
                case "embed_tokens":
                    return tasks.token_embedding(self._backend, self._encoder(name))
                case "classify" if name == INTENT:
                    return tasks.intent(self._backend)
                case "classify" if name == SAFETY_ENCODER:
                    return tasks.safety(self._backend, self._safety().by_encoder)
                case "classify":
                    return tasks.classifier(self._backend, name)
                case "ground":
                    return tasks.grounder(self._backend, name)
                case _:
                    return tasks.safety(self._backend, self._safety())
        except Exception as error:
            cause = first_line(error)
            message = cause if cause.startswith("model ") else f"model {name}: {cause}"
            log.warning("%s", message)
            raise GuardError(message) from error
