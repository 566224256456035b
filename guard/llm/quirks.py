"""What one model has shown that it won't take, so that later calls are right the first time."""

import math
import re
from dataclasses import dataclass, field, replace

from guard.formats.wire import Json, integer, loads, obj, string

REASONING_ROOM = 8192

_ESSENTIAL = frozenset(
    {
        "model", "messages", "input", "prompt", "instructions", "previous_response_id", "store", "stream",
        "tools", "tool_choice", "functions", "function_call", "response_format", "text",
    }
)  # fmt: skip
_CAPS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_LOGPROBS = ("logprobs", "top_logprobs", "include")
# Only these are looked for in an error's prose; a name like `user` could stand there by chance.
_TUNING = (
    *_CAPS,
    *_LOGPROBS,
    "temperature",
    "stream_options",
    "presence_penalty",
    "frequency_penalty",
    "logit_bias",
    "n",
)
_WANTS_STREAM = re.compile(r"only supports? stream|non-stream|stream\w{0,20}\W+(?:must be|is required)", re.IGNORECASE)
_NO_ROOM = re.compile(r"context[ _](?:length|window|size)|max_model_len|(?:inputs?|prompt)\W+tokens", re.IGNORECASE)
_UNKNOWN_NAME = re.compile(
    r"unsupported|not support|unknown|unrecognized|unexpected|not (?:permitted|allowed)|deprecated|instead",
    re.IGNORECASE,
)
_OUT_OF_RANGE = re.compile(r"too large|range|maximum|at most|less than|<=", re.IGNORECASE)


@dataclass(frozen=True)
class Quirks:
    rejected: frozenset[str] = field(default_factory=frozenset)
    stream: bool = False
    reasons: bool = False
    ceiling: float = math.inf
    """A cap that is more than the model can write. One this large is left out, as the model's own limit is lower."""
    uncapped: bool = False
    """This call's cap was refused, as when its prompt leaves less room than that. It is never remembered."""

    def shape(self, body: Json) -> Json:
        body = dict(body)
        if self.stream:
            body |= {"stream": True} if "max_output_tokens" in body else {"stream": True, "stream_options": _USAGE}
        if self.reasons:
            body |= {cap: body[cap] + REASONING_ROOM for cap in _CAPS if cap in body}
        for old, new in (_CAPS[:2], _CAPS[1::-1]):
            if old in self.rejected and old in body:
                body[new] = body.pop(old)
        needless = {cap for cap in _CAPS if self.uncapped or integer(body.get(cap)) >= self.ceiling}
        return {key: value for key, value in body.items() if key not in self.rejected and key not in needless}

    def after_refusal(self, sent: Json, error_body: bytes) -> "Quirks | None":
        """The quirks under which a call that drew a 400 is worth another try, if the error names a way out."""
        message = error_body[:4000].decode(errors="replace")
        if not self.stream and _WANTS_STREAM.search(message):
            return replace(self, stream=True)
        payload = loads(error_body) or {}
        param = string((obj(payload.get("error")) or payload).get("param"))
        named = [param] if param in sent and param not in _ESSENTIAL else []
        named = named or [key for key in _TUNING if key in sent and re.search(rf"(?<![\w\\]){key}\b", message)][:1]
        if _NO_ROOM.search(message):
            return replace(self, uncapped=True) if sent.keys() & _CAPS else None
        if not named:
            return None
        if named[0] in _CAPS and not _UNKNOWN_NAME.search(message):
            too_large = _OUT_OF_RANGE.search(message)
            return replace(self, ceiling=sent[named[0]]) if too_large else replace(self, uncapped=True)
        return replace(self, rejected=self.rejected.union(_LOGPROBS if named[0] in _LOGPROBS else named))

    def merged(self, other: "Quirks") -> "Quirks":
        return Quirks(
            self.rejected | other.rejected,
            self.stream or other.stream,
            self.reasons or other.reasons,
            min(self.ceiling, other.ceiling),
        )


_USAGE = {"include_usage": True}
