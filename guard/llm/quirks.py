"""What one model has shown that it won't take, so that later calls are right the first time."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from guard.formats.base import Format
from guard.formats.wire import Json, integer, loads, obj, string

REASONING_ROOM = 8192

_ESSENTIAL = frozenset(
    {
        "model", "messages", "input", "prompt", "instructions", "previous_response_id", "store", "stream",
        "tools", "tool_choice", "functions", "function_call", "response_format", "text", "system", "output_config",
    }
)  # fmt: skip
CAPS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_LOGPROBS = ("logprobs", "top_logprobs", "include")
# Only these are looked for in an error's prose; a name like `user` could stand there by chance.
_TUNING = (
    *CAPS,
    *_LOGPROBS,
    "temperature",
    "stream_options",
    "presence_penalty",
    "frequency_penalty",
    "logit_bias",
    "n",
)
_SPELLINGS = {key: re.compile(rf"(?<![\w\\]){key}\b", 0 if key == "n" else re.IGNORECASE) for key in _TUNING}
_SPELLINGS["logprobs"] = _SPELLINGS["top_logprobs"] = re.compile(r"log[ _-]?prob", re.IGNORECASE)
_BUDGETS = (
    ("thinking", "budget_tokens"), ("reasoning", "max_tokens"), ("chat_template_kwargs", "thinking_budget"),
    ("", "thinking_budget"), ("", "thinking_token_budget"),
)  # fmt: skip
_WANTS_STREAM = re.compile(r"only supports? stream|non-stream|stream\w{0,20}\W+(?:must be|is required)", re.IGNORECASE)
_NO_ROOM = re.compile(r"context[ _](?:length|window|size)|max_model_len|(?:inputs?|prompt)\W+tokens", re.IGNORECASE)
_UNKNOWN_NAME = re.compile(
    r"unsupported|not support|unknown|unrecognized|unexpected|not (?:permitted|allowed)|deprecated|instead",
    re.IGNORECASE,
)
_OUT_OF_RANGE = re.compile(r"too large|range|maximum|at most|less than|<=", re.IGNORECASE)


def thinking_budget(body: Json) -> int:
    """How many tokens the call lets the model think for. They count against its cap."""
    return max(0, *(integer((obj(body.get(holder)) if holder else body).get(key)) for holder, key in _BUDGETS))


@dataclass(frozen=True)
class Quirks:
    rejected: frozenset[str] = field(default_factory=frozenset)
    stream: bool = False
    reasons: bool = False
    ceiling: float = math.inf
    """A cap that is more than the model can write. One this large is left out, as the model's own limit is lower."""
    uncapped: bool = False
    """This call's cap was refused, as when its prompt leaves less room than that. It is never remembered."""
    simple: bool = False
    """It takes only the simpler of a sample's two forms."""

    def shape(self, body: Json, form: Format, kept: Collection[str]) -> Json:
        body = body | form.streaming if self.stream else dict(body)
        budget = thinking_budget(body)
        room = budget or (REASONING_ROOM if self.reasons else 0)
        body |= {cap: body[cap] + room for cap in CAPS if cap in body}
        for old, new in (CAPS[:2], CAPS[1::-1]):
            if old in self.rejected and old in body and not form.needs_cap:
                body[new] = body.pop(old)
        needless = {cap for cap in CAPS if cap in body and (self.uncapped or integer(body[cap]) >= self.ceiling)}
        dropped = (self.rejected | needless).difference(kept)
        if form.needs_cap:
            body |= {cap: max(budget + 1, int(min(body[cap], self.ceiling)) // 2) for cap in needless}
            dropped = dropped.difference(CAPS)
        return {key: value for key, value in body.items() if key not in dropped}

    def after_refusal(self, sent: Json, error_body: bytes, kept: Collection[str]) -> "Quirks | None":
        """The quirks under which a refused call is worth another try, if the error names a way out.

        The call never goes without a key that is in `kept`.
        """
        message = error_body[:4000].decode(errors="replace")
        if not self.stream and _WANTS_STREAM.search(message):
            return replace(self, stream=True)
        payload = loads(error_body) or {}
        param = string((obj(payload.get("error")) or payload).get("param"))
        named = [param] if param in sent and param not in _ESSENTIAL and param not in kept else []
        named = named or [key for key in _TUNING if key in sent and _SPELLINGS[key].search(message)][:1]
        if _NO_ROOM.search(message):
            return replace(self, uncapped=True) if sent.keys() & CAPS else None
        if not named:
            return None
        if named[0] in CAPS and not _UNKNOWN_NAME.search(message):
            too_large = _OUT_OF_RANGE.search(message)
            return replace(self, ceiling=sent[named[0]]) if too_large else replace(self, uncapped=True)
        return replace(self, rejected=self.rejected.union(_LOGPROBS if named[0] in _LOGPROBS else named))

    def merged(self, other: "Quirks") -> "Quirks":
        return Quirks(
            self.rejected | other.rejected,
            self.stream or other.stream,
            self.reasons or other.reasons,
            min(self.ceiling, other.ceiling),
            simple=self.simple or other.simple,
        )
