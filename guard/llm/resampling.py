"""What makes it harmless to send a user's request again."""

from fnmatch import fnmatchcase

from guard.core.errors import Unchecked
from guard.formats.base import model_of
from guard.formats.wire import Json, objects

_APPENDS = ("conversation", "conversation_id", "chatId", "responseChatItemId", "thread_id")
_RUNS_HOSTED = ("web_search_options", "enable_search", "search_parameters", "data_sources", "plugins", "mcp_servers")
_SEARCHING_MODELS = ("*-search-*", "*-deep-research*", "*:online", "sonar*", "*/sonar*", "bot-*")
_LEFT_OUT = frozenset(
    {
        # These would make the samples alike, and so the confidence falsely high.
        "seed", "top_p", "top_k", "min_p", "typical_p", "top_a", "do_sample", "use_beam_search", "cache",
        # These store the call, or cost more.
        "store", "metadata", "prediction", "service_tier", "audio", "modalities", "moderation", "best_of", "id_slot",
        "background",
        # The guard sets its own.
        "n", "stream", "stream_options", "logprobs", "top_logprobs", "prompt_logprobs", "include", "echo", "detail",
        "max_tokens", "max_completion_tokens", "max_output_tokens", "n_predict", "request_id",
    }
)  # fmt: skip
_PER_CALL_HEADERS = (b"idempotency", b"request-id", b"conversation", b"chat-id", b"content-")


def harmless_copy(request: Json) -> Json:
    """The request less what a sample must not inherit. Raises `Unchecked` if repeating it would have effects."""
    if any(request.get(key) for key in _APPENDS):
        raise Unchecked("Not sampled: another call would be added to the stored conversation.")
    if "input" in request and request.get("prompt"):
        raise Unchecked("Not sampled: a stored prompt may run hosted tools.")
    hosted = (
        any(request.get(key) not in (None, False, []) for key in _RUNS_HOSTED)
        or any(tool.get("type", "function") not in ("function", "custom") for tool in objects(request.get("tools")))
        or searches(model_of(request))
    )
    if hosted:
        raise Unchecked("Not sampled: another call could run a hosted tool again.")
    return {key: value for key, value in request.items() if key not in _LEFT_OUT}


def searches(model: str | None) -> bool:
    """Whether the model runs a hosted tool on any call, whatever the request says."""
    return any(fnmatchcase(model or "", pattern) for pattern in _SEARCHING_MODELS)


def reusable_header(name: bytes) -> bool:
    """Extra calls keep a caller's credentials and routing headers, but not what identifies the one call."""
    return not any(word in name for word in _PER_CALL_HEADERS)
