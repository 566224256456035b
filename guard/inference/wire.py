"""What a proxy and the inference tier say to each other: one JSON call, one JSON reply."""

import base64
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

REFUSED = 422
"""The status of a call that the tier understood and could not do. Trying again would only add load."""


class Call(BaseModel):
    task: Literal["nli", "embed", "embed_tokens", "classify", "ground", "warm"]
    texts: list[str] = []
    pairs: list[tuple[str, str]] = []
    model: str | None = None


def pack(array: NDArray[np.float32]) -> dict[str, Any]:
    return {"shape": array.shape, "float32": base64.b64encode(array.astype("<f4").tobytes()).decode()}


def unpack(packed: dict[str, Any]) -> NDArray[np.float32]:
    return np.frombuffer(base64.b64decode(packed["float32"]), "<f4").reshape(packed["shape"]).astype(np.float32)
