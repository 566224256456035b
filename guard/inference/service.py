"""The inference tier's side of the wire."""

from collections.abc import Collection
from typing import Any

import orjson
from pydantic import ValidationError
from starlette.requests import Request
from starlette.responses import Response

from guard.core.errors import Failed, Unreadable, explain
from guard.core.protocols import INTENT, SAFETY_ENCODER, Grounding, Models
from guard.inference.wire import REFUSED, Call, pack

_MOST_BYTES = 16 * 2**20


class Service:
    """A caller may name only a shipped model or one listed in `needs`, so it chooses nothing to download."""

    def __init__(self, models: Models, needs: Collection[str]) -> None:
        self._models, self._needs = models, {*needs, f"classify:{INTENT}", f"classify:{SAFETY_ENCODER}"}

    async def answer(self, request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > _MOST_BYTES:
                return _reply(REFUSED, error="the text is too long for the inference tier")
        try:
            return _reply(200, results=await self._run(Call.model_validate_json(body)))
        except ValidationError as error:
            return _reply(400, error=explain(error))
        except Failed as error:
            return _reply(REFUSED, error=str(error), unreadable=isinstance(error, Unreadable))

    async def _run(self, call: Call) -> list[Any]:
        match call.task:
            case "nli":
                return [tuple(result) for result in await self._models.nli(call.pairs)]
            case "embed":
                return [pack(vector) for vector in await self._models.embed(call.texts)]
            case "embed_tokens":
                return [pack(vectors) for vectors in await self._models.embed_tokens(call.texts)]
            case "classify":
                self._require("classify" if call.model is None else f"classify:{call.model}")
                return await self._models.classify(call.texts, call.model)
            case "ground":
                self._require(f"ground:{call.model}")
                return await self._models.ground([Grounding(*pair) for pair in call.pairs], call.model or "")
            case "warm":
                return [self._require(need) for need in call.texts]

    def _require(self, need: str) -> str:
        if need.startswith(("classify:", "ground:")) and need not in self._needs:
            raise Failed(f"the inference tier does not list {need} in its `needs`")
        return need


def _reply(status: int, **body: Any) -> Response:
    return Response(orjson.dumps(body), status, media_type="application/json")
