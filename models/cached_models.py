"""Model results kept between the runs of a recipe or a benchmark."""

import json
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any

from guard.core.protocols import Models, Nli


class CachedModels:
    """The local models, asked about each input once. Delete the file after changing a model or its back end."""

    def __init__(self, models: Models, path: Path | None) -> None:
        self.embed, self.embed_tokens, self.ground = models.embed, models.embed_tokens, models.ground
        self._models, self._path = models, path
        kept = map(json.loads, path.read_text().splitlines()) if path and path.exists() else ()
        self._known = {(first, second): result for first, second, result in kept}

    async def nli(self, pairs: Sequence[tuple[str, str]]) -> list[Nli]:
        return [Nli(*result) for result in await self._results(pairs, self._models.nli)]

    async def classify(self, texts: Sequence[str], model: str | None = None) -> list[dict[str, float]]:
        keys = [(f"\0{model}", text) for text in texts]
        return await self._results(keys, lambda missing: self._models.classify([text for _, text in missing], model))

    async def _results(
        self, keys: Sequence[tuple[str, str]], ask: Callable[[list[tuple[str, str]]], Awaitable[list[Any]]]
    ) -> list[Any]:
        if missing := [key for key in keys if key not in self._known]:
            fresh = dict(zip(missing, await ask(missing), strict=True))
            self._known |= fresh
            if self._path:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                with self._path.open("a") as file:
                    file.write("".join(json.dumps([*key, result]) + "\n" for key, result in fresh.items()))
        return [self._known[key] for key in keys]
